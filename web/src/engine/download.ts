// Finds the engine's files. The wasm is fetched and compiled once, for all the engines of a page.

// The build defines these. The paths are relative to the bundle that holds this code.
declare const WASM_PATH: string;
declare const WASM_SIZE: number;
declare const WORKER_PATH: string;

export type Progress = (loaded: number, total: number) => void;

const watchers = new Set<Progress>();
let compiled: Promise<WebAssembly.Module> | undefined;

export function engineModule(onProgress?: Progress): Promise<WebAssembly.Module> {
  if (onProgress) watchers.add(onProgress);
  compiled ??= compile(new URL(WASM_PATH, import.meta.url)).catch((error) => {
    compiled = undefined; // the next engine tries again
    throw error;
  });
  return compiled.finally(() => onProgress && watchers.delete(onProgress));
}

async function compile(url: URL): Promise<WebAssembly.Module> {
  if (url.protocol === "file:") return WebAssembly.compile(process.getBuiltinModule("node:fs").readFileSync(url));
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  // A browser caches the compiled code only for the response that fetch gave, so the copy is what is counted.
  if (watchers.size > 0) count(response.clone()).catch(() => {});
  if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer()); // many file servers do not know the type
}

function count({ body }: Response): Promise<void> {
  let loaded = 0;
  const write = (chunk: Uint8Array) => {
    loaded += chunk.length;
    for (const watcher of watchers) watcher(loaded, WASM_SIZE);
  };
  return (body as ReadableStream).pipeTo(new WritableStream({ write }));
}

export function startWorker(): Worker {
  const url = new URL(WORKER_PATH, import.meta.url);
  if (url.origin === location.origin) return new Worker(url, { type: "module" });
  // A worker must start from its page's own origin, but may import from another.
  const script = new Blob([`import ${JSON.stringify(url)};`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(script), { type: "module" });
}
