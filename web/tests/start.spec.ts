// How the page gets its engine going.
import { expect, test } from "./fixtures";

const copies = (page) =>
  page.evaluate(async () => {
    const [name] = await caches.keys();
    if (!name) return [];
    const copies = await (await caches.open(name)).matchAll();
    return copies.map(({ url }) => url.split(".").at(-1));
  });

test("a later visit needs no download, unless its copy is damaged", async ({ app, page }) => {
  let downloads = 0;
  page.on("request", (request) => request.url().endsWith(".wasm") && downloads++);
  const visit = async () => {
    await app.open();
    await app.shell("alice").run(`ECHO ${Math.random()}`);
    await expect.poll(() => copies(page)).toEqual(["wasm"]);
    return downloads;
  };
  expect([await visit(), await visit()]).toEqual([1, 1]);

  await page.evaluate(async () => {
    const cache = await caches.open((await caches.keys())[0]);
    await cache.put((await cache.keys())[0], new Response("damaged"));
    await cache.put("assets/earlier.wasm", new Response("an earlier version"));
  });
  expect([await visit(), await visit()]).toEqual([2, 2]);
});

test("it starts where there is no Cache Storage", async ({ app, page }) => {
  await page.addInitScript(() => delete globalThis.caches);
  await app.open();
  expect(await page.evaluate(() => typeof caches)).toBe("undefined");
  expect(await app.shell("alice").reply("PING")).toBe("PONG");
});

for (const [part, file] of Object.entries({ worker: "**/worker-*.js", wasm: "**/*.wasm" })) {
  test(`it says so if the ${part} cannot be had`, async ({ page }) => {
    await page.context().route(file, (route) => route.fulfill({ status: 404 }));
    await page.goto("./");
    await expect(page.getByText("The engine could not start").first()).toBeVisible();
  });
}
