// Finds the engine's files. The wasm is fetched and compiled once, for all the engines of a page.
import type { Request } from "./protocol";

// The build defines these. The paths are relative to the bundle that holds this code.
declare const WASM_PATH: string;
declare const WASM_SIZE: number;
declare const WORKER_PATH: string;

export type Progress = (loaded: number, total: number) => void;

const watchers = new Set<Progress>();
let compiled: Promise<WebAssembly.Module> | undefined;
let prepared: Worker | undefined;
let keepsCopy = false;

/**
 * For a page that is sure to want an engine: has one start up while the page opens its storage and draws
 * itself. With keepCopy, the wasm stays in Cache Storage, which is three times as quick as the browser's own cache.
 */
export function prepareEngine({ keepCopy }: { keepCopy: boolean }): void {
  keepsCopy = keepCopy;
  const worker = newWorker();
  prepared = worker;
  // Whatever fails here, the engine meets again and reports.
  worker.onerror = () => {
    prepared = undefined;
  };
  engineModule(() => {}) // a watcher, so that the download is counted for those that follow
    .then((module) => worker.postMessage([{ kind: "prepare", module }] satisfies Request[]))
    .catch(() => {});
}

export function engineModule(onProgress?: Progress): Promise<WebAssembly.Module> {
  if (onProgress) watchers.add(onProgress);
  compiled ??= load(new URL(WASM_PATH, import.meta.url)).catch((error) => {
    compiled = undefined; // the next engine tries again
    throw error;
  });
  return compiled.finally(() => onProgress && watchers.delete(onProgress));
}

async function load(url: URL): Promise<WebAssembly.Module> {
  if (url.protocol === "file:") return WebAssembly.compile(process.getBuiltinModule("node:fs").readFileSync(url));
  // Plain http:// has no Cache Storage, and a browser may refuse it.
  const kept = keepsCopy && (await loadCopy(url).catch(() => {}));
  if (kept) return kept;
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  const copy = keepsCopy && response.clone();
  // A browser caches the compiled code only for the response that fetch gave, so a clone is what is counted.
  if (watchers.size > 0) count(response.clone()).catch(() => {});
  const module = await compile(response);
  if (copy) storeCopy(url, copy).catch(() => {});
  return module;
}

async function compile(response: Response): Promise<WebAssembly.Module> {
  if (response.headers.get("Content-Type") === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer()); // many file servers do not know the type
}

const cacheNameFor = (url: URL): string => `redlane engine ${new URL(".", url)}`;

async function loadCopy(url: URL): Promise<WebAssembly.Module | undefined> {
  const copy = await caches.match(url, { cacheName: cacheNameFor(url), ignoreVary: true });
  return copy && compile(copy);
}

async function storeCopy(url: URL, copy: Response): Promise<void> {
  await caches.delete(cacheNameFor(url)); // with any earlier version
  await (await caches.open(cacheNameFor(url))).put(url, copy);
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
  const worker = prepared ?? newWorker();
  prepared = undefined;
  return worker;
}

function newWorker(): Worker {
  const url = new URL(WORKER_PATH, import.meta.url);
  if (url.origin === location.origin) return new Worker(url, { type: "module" });
  // A worker must start from its page's own origin, but may import from another.
  const script = new Blob([`import ${JSON.stringify(url)};`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(script), { type: "module" });
}
