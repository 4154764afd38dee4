// The static site's service worker. It keeps a whole copy of one version of the site, for when there is no network.
//
// Nobody can be left on an old version: only files whose names carry a hash come from the copy while the
// server answers. Addresses that are not the site's files, such as rooms and the relay's, are left alone.

/** `redlane site` puts this in front. A new version changes this file, which is what makes a browser install it. */
declare const SITE: { version: string; files: string[] };

// TypeScript's types for service workers cannot be loaded beside those for pages.
interface WorkerEvent {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
const worker = self as unknown as {
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void> };
  skipWaiting(): Promise<void>;
  addEventListener(type: "install" | "activate" | "fetch", listener: (event: WorkerEvent) => void): void;
};

/** How long a network that is up but silent is waited for, in milliseconds. */
const patience = 5000;

const root = worker.registration.scope;
const cachePrefix = `redlane ${root} `;
const cacheName = cachePrefix + SITE.version;
const addressOf = (path: string): string => root + path.split("/").map(encodeURIComponent).join("/");
const files = new Set(SITE.files.map(addressOf));
const frontPage = `${root}index.html`;

// The site's folder may hold its owner's assets too, and those may change.
const isHashed = (address: string): boolean =>
  address.startsWith(`${root}assets/`) && /-([\dA-Z]{8}|[\da-f]{10})\.\w+$/.test(address);
const ownCaches = async (): Promise<string[]> => (await caches.keys()).filter((name) => name.startsWith(cachePrefix));
const fetchHashed = async (address: string): Promise<Response> =>
  (await caches.match(address, { ignoreVary: true })) ?? fetch(address);

async function install(): Promise<void> {
  const copies = await Promise.all(
    [...files].map(async (address) => {
      const response = await (isHashed(address) ? fetchHashed(address) : fetch(address, { cache: "no-cache" }));
      if (!response.ok) throw new Error(`${address} answered ${response.status}`);
      // Some hosts redirect index.html to its folder, and a response that remembers a redirect cannot be a page.
      return { address, copy: new Response(await response.blob(), response) };
    }),
  );
  const cache = await caches.open(cacheName);
  await Promise.all(copies.map(({ address, copy }) => cache.put(address, copy)));
  await worker.skipWaiting();
}

/** Keeps one earlier version, from which tabs that are still open load their features. */
async function activate(): Promise<void> {
  const earlier = (await ownCaches()).filter((name) => name !== cacheName);
  await Promise.all(earlier.slice(0, -1).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

async function fetchLatest(request: Request, address: string): Promise<Response> {
  const latest = fetch(request, { cache: "no-cache" });
  const answer = await Promise.race([
    latest.catch(() => undefined),
    new Promise<undefined>((resolve) => setTimeout(resolve, patience)),
  ]);
  if (answer && answer.status < 500) return answer;
  return (await caches.match(address, { cacheName, ignoreVary: true })) ?? latest;
}

/** A browser would keep this worker for good after something else has taken the site's address. */
async function leaveIfReplaced(): Promise<void> {
  const answer = await fetch(location.href, { method: "HEAD", cache: "no-store" }).catch(() => undefined);
  if (answer?.status !== 404) return;
  await worker.registration.unregister();
  await Promise.all((await ownCaches()).map((name) => caches.delete(name)));
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(activate()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(root)) return;
  const [path] = request.url.slice(root.length).split(/[?#]/);
  const address = path ? addressOf(decodeURIComponent(path)) : frontPage;
  if (address === frontPage) event.waitUntil(leaveIfReplaced());
  if (isHashed(address)) event.respondWith(fetchHashed(address));
  else if (files.has(address)) event.respondWith(fetchLatest(request, address));
});
