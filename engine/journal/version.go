package journal

// engineVersion is set by the linker, and never changes after that.
var engineVersion = "dev"

// EngineVersion names the engine's source: the Makefile gives the native and wasm builds the same
// hash of it. A journal replays the same only on the version that wrote it.
func EngineVersion() string { return engineVersion }
