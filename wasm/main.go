//go:build wasip1

// Command wasm is the engine as a WebAssembly module. Its functions are in package exports, which
// also builds natively, so that the profile in default.pgo can cover them.
package main

import _ "redlane/wasm/exports"

func main() {}
