// `redlane site` adds this to the front page. It starts the service worker once the wasm has arrived, so that
// fetching the rest of the site does not hold up the first visit, and finds the wasm in the browser's cache.

// Browsers have service workers only on HTTPS and localhost. Elsewhere the site needs the network.
if ("serviceWorker" in navigator) {
  new PerformanceObserver((entries, observer) => {
    if (!entries.getEntries().some(({ name }) => name.endsWith(".wasm"))) return;
    observer.disconnect();
    const worker = new URL("../service-worker.js", import.meta.url);
    navigator.serviceWorker.register(worker).catch((error) => console.warn("redlane will not work offline:", error));
  }).observe({ type: "resource", buffered: true });
}
