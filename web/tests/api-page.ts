/** The headers with which a page may share memory with its workers. */
export const isolation = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** Opens a page of the site that runs nothing of its own, with the JS API as the global redlane. */
export async function openApiPage(page, origin = "") {
  await page.goto(`${origin}/blank`);
  await page.evaluate(async () => {
    globalThis.redlane = await import("/redlane.js");
  });
}

export async function openIsolatedApiPage(page) {
  const blank = { contentType: "text/html", headers: isolation, body: "" };
  await page.route("**/blank", (route) => route.fulfill(blank), { times: 1 });
  await openApiPage(page);
  if (!(await page.evaluate(() => crossOriginIsolated))) throw new Error("the page is not isolated");
}
