// What a reload makes of a script that ran for long.
import { expect, test } from "./fixtures";

test("a dead loop is undone if it was running, and shown if it was killed", async ({ app, page }) => {
  await app.open();
  const [alice, bob] = [app.shell("alice"), app.shell("bob")];
  await alice.run("SET k kept");
  await alice.run('EVAL "while 1 do end" 0');
  await page.reload();
  await expect(alice.output).toContainText("SET k kept");
  expect(await alice.reply("GET k")).toBe('"kept"');
  await expect(alice.output).not.toContainText("EVAL");

  await alice.run('EVAL "while true do end" 0');
  await bob.type("GET k");
  await expect(bob.output).toContainText("BUSY", { timeout: 60_000 });
  await bob.run("SCRIPT KILL");
  await expect(alice.output).toContainText("Script killed");
  await page.reload();
  await expect(alice.output).toContainText("Script killed");
  await expect(bob.output).toContainText("BUSY");
  expect(await alice.reply("GET k")).toBe('"kept"');
});
