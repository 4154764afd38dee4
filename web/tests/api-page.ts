/** Opens a page of the site that runs nothing of its own, with the JS API as the global redlane. */
export async function openApiPage(page, origin = "") {
  await page.goto(`${origin}/blank`);
  await page.evaluate(async () => {
    globalThis.redlane = await import("/redlane.js");
  });
}
