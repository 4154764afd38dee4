import { expect, test } from "./fixtures";

test("shows each type live, in brief and in full", async ({ app, page }) => {
  const alice = (await app.open()).shell("alice");
  for (const [command, brief, elements] of [
    ["RPUSH k a b", 'list of 2"a", "b"', ['0"a"', '1"b"']],
    ["HSET k name 小明", 'hash of 1name: "小明"', ['name"小明"']],
    ["SADD k x", 'set of 1"x"', ['"x"']],
    ["ZADD k 2 b 1.5 a", 'zset of 2"a" 1.5, "b" 2', ['1.5"a"', '2"b"']],
    ["XADD k 1-1 job mail", "stream of 1job mail", ["1-1job mail"]],
  ]) {
    await alice.run(command);
    await expect(app.key("k")).toHaveText(`k${brief}`);
    await app.key("k").click();
    await expect(page.getByRole("region", { name: "Value of k" }).getByRole("listitem")).toHaveText(elements);
    await alice.run("DEL k");
    await expect(app.keys).toContainText("This key does not exist now.");
    await app.button("Close k").click();
  }
  await alice.run("SELECT 3");
  await alice.run('SET "\\xff" binary');
  await app.key('"\\xff"').click();
  await expect(app.keys.locator("pre")).toHaveText('"binary"');
});

test("counts a TTL down, until the key goes", async ({ app }) => {
  const alice = (await app.open()).shell("alice");
  await alice.run("SET slow 1 EX 100");
  const ttl = app.key("slow").locator(".key-ttl");
  await expect(ttl).not.toHaveText(await ttl.innerText());
  await alice.run("PEXPIRE slow 300");
  await expect(app.keys).toContainText("No keys yet");
  await expect(await alice.run("GET slow")).toContainText("slow had expired.");
});

test("filters, and scrolls through more keys than it draws", async ({ app, page }) => {
  const alice = (await app.open()).shell("alice");
  await alice.run(`EVAL "for i = 1, 5000 do redis.call('SET', 'user:' .. i, i) end" 0`);
  await expect(app.keys).toContainText("5,000 keys");
  await expect(app.key("user:1")).toBeVisible();
  expect(await app.keys.getByRole("listitem").count()).toBeLessThan(100);
  await app.keys.getByRole("region", { name: "Keys" }).press("End");
  await expect(app.key("user:5000")).toBeInViewport();

  await page.getByLabel("Filter keys").fill("4999");
  await expect(app.keys.getByRole("listitem")).toHaveText(['user:4999string"4999"']);
  await page.getByLabel("Filter keys").fill("user:?");
  await expect(app.keys).toContainText("9 keys");
});
