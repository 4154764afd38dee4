/** Opens a page of the site that runs nothing of its own, with the JS API as the global redlane. */
export async function openApiPage(page, origin = "") {
  await page.goto(`${origin}/blank`);
  await page.evaluate(async () => {
    globalThis.redlane = await import("/redlane.js");
  });
}

/** The same without the site's headers, as most pages are: it cannot share memory with a worker. */
export async function openPlainApiPage(page) {
  await page.route("**/blank", (route) => route.fulfill({ contentType: "text/html", body: "" }), { times: 1 });
  await openApiPage(page);
}
