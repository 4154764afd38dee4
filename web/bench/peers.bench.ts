// redlane beside the two other Redis imitations that run in a browser. Each has a page of its own in one
// Chromium. They take turns at short rounds and the best round counts, so a busy machine is fair to all.
// ONLY=GET narrows the workloads, and WHO=redlane the contenders.
import path from "node:path";
import { test } from "@playwright/test";
import { build } from "esbuild";
import { isolation } from "../tests/api-page";
import { figure, printTable } from "./figures";

const peers = ["js-redis-server", "ioredis-mock"];
const ours = ["redlane", "redlane?worker", "redlane?worker, isolated"];
const contenders = [...peers, ...ours].filter((name) => name.match(process.env.WHO ?? ""));
const rounds = Number(process.env.ROUNDS ?? 31);
const roundMilliseconds = 15;

async function bundle(name) {
  const node = path.resolve("bench/browser/node.ts");
  const { outputFiles } = await build({
    entryPoints: [`bench/browser/${name}.ts`],
    bundle: true,
    format: "esm",
    write: false,
    alias: { crypto: node, net: node, stream: node },
    inject: [node],
    external: ["module", "node:*", "ioredis", "redis"],
    banner: { js: "globalThis.require = () => ({});" },
  });
  return outputFiles[0].text;
}

async function openPage(browser, contender) {
  const page = await browser.newPage();
  const script = await bundle(contender.split("?")[0]);
  const files = {
    "bundle.js": { contentType: "text/javascript", body: script },
    "redis_lua.wasm": { path: "node_modules/lua-redis-wasm/dist/redis_lua.wasm" },
  };
  const headers = contender.endsWith("isolated") ? isolation : {};
  const html = { contentType: "text/html", headers, body: '<script type="module" src="bundle.js"></script>' };
  await page.route("**/bench/*", (route) => route.fulfill(files[path.basename(route.request().url())] ?? html));
  page.on("pageerror", (error) => console.error(contender, error));
  await page.goto(`/bench/${contender}`);
  await page.waitForFunction(() => globalThis.bench);
  return page;
}

test("beside the peers", async ({ browser }) => {
  const pages = await Promise.all(contenders.map((contender) => openPage(browser, contender)));
  const workloads = (await pages[0].evaluate(() => bench.names)).filter((name) => name.match(process.env.ONLY ?? ""));
  const rows = [];
  let logRatios = 0;
  for (const workload of workloads) {
    const best = Object.fromEntries(contenders.map((contender) => [contender, 0]));
    for (const page of pages) await page.evaluate((args) => bench.prepare(...args), [workload, roundMilliseconds]);
    for (let round = 0; round < rounds; round++) {
      for (const [i, contender] of contenders.entries()) {
        if (round % 10 === 1) await pages[i].evaluate((time) => bench.resize(time), roundMilliseconds); // as it warms
        const { size, milliseconds } = await pages[i].evaluate(() => bench.round());
        best[contender] = Math.max(best[contender], (1000 * size) / milliseconds);
      }
    }
    const ratio = best.redlane / Math.max(...peers.map((peer) => best[peer] ?? 0));
    logRatios += Math.log(ratio);
    const figures = Object.fromEntries(contenders.map((name) => [name.replace("?", " in a "), figure(best[name])]));
    rows.push({ Work: workload, ...figures, "To the faster peer": `${figure(ratio)}x` });
  }
  printTable(`Calls a second, each awaited, in Chromium ${browser.version()}`, rows);
  console.log(`\nGeometric mean of the ratios: ${figure(Math.exp(logRatios / workloads.length))}x`);
});
