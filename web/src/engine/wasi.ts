// The little of WASI that Go's runtime needs to start. The engine itself has no files, clock or network.

const badDescriptor = 8;
const notSupported = 52;

/** Returns the imports of a module. Whatever it prints, which is only ever a fatal error, goes to print. */
export function wasiImports(
  module: WebAssembly.Module,
  memory: () => WebAssembly.Memory,
  print: (bytes: Uint8Array) => void,
): WebAssembly.Imports {
  const view = () => new DataView(memory().buffer);
  const none = (count: number, size: number) => {
    view().setUint32(count, 0, true);
    view().setUint32(size, 0, true);
  };
  const calls: Record<string, (...args: never[]) => unknown> = {
    args_sizes_get: none,
    environ_sizes_get: none,
    args_get: () => 0,
    environ_get: () => 0,
    sched_yield: () => 0,
    poll_oneoff: () => 0,
    fd_prestat_get: () => badDescriptor,
    clock_time_get: (_clock: number, _precision: bigint, time: number) =>
      view().setBigUint64(time >>> 0, BigInt(Math.ceil((performance.timeOrigin + performance.now()) * 1e6)), true),
    random_get: (at: number, size: number) =>
      void crypto.getRandomValues(new Uint8Array(memory().buffer, at >>> 0, size)),
    fd_write: (_file: number, vector: number, _count: number, written: number) => {
      const size = view().getUint32(vector + 4, true);
      print(new Uint8Array(memory().buffer, view().getUint32(vector, true), size));
      view().setUint32(written, size, true);
    },
    proc_exit: (status: number) => {
      throw new WebAssembly.RuntimeError(`the engine exited with status ${status}`);
    },
  };
  const names = WebAssembly.Module.imports(module).map(({ name }) => name);
  return {
    wasi_snapshot_preview1: Object.fromEntries(names.map((name) => [name, calls[name] ?? (() => notSupported)])),
  };
}
