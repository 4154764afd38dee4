import { readFile } from "node:fs/promises";
import { expect, test } from "./fixtures";

const steps = (page) => page.getByRole("listbox", { name: "Steps" }).getByRole("option");
const step = (page, name) => page.getByRole("option", { name });

async function spoilWatch(app) {
  const [alice, bob] = [(await app.open()).shell("alice"), app.shell("bob")];
  await alice.run("SET stock 10");
  await alice.run("WATCH stock");
  await expect(alice.pane).toContainText("watching stock");
  await alice.run("MULTI");
  await alice.run("DECR stock");
  await bob.run("SET stock 5");
  await expect(alice.pane).toContainText("WATCH spoiled");
  await expect(await alice.run("EXEC")).toContainText("(nil)bob changed stock after alice watched it");
  return [alice, bob];
}

test("shows why EXEC failed, goes back, and continues another way", async ({ app, page }) => {
  const [alice, bob] = await spoilWatch(app);
  await expect(steps(page)).toHaveCount(6);
  await expect(page.locator(".diagram-arrow")).toHaveCount(1);
  await expect(page.getByRole("region", { name: "Timeline" })).toContainText(
    "bob changed stock after alice watched it",
  );

  await step(page, /DECR stock/).click();
  await expect(app.key("stock")).toContainText('"10"');
  await expect(alice.pane).toContainText("in MULTI, 1 queued");
  await expect(bob.output).toBeEmpty();
  await app.button("Back to now").click();
  await expect(app.key("stock")).toContainText('"5"');

  await page.getByRole("listbox", { name: "Steps" }).focus();
  for (let i = 0; i < 3; i++) await page.keyboard.press("ArrowLeft");
  await expect(step(page, /DECR stock/)).toHaveAttribute("aria-selected", "true");
  await app.button("Continue from here").click();
  expect(await alice.reply("EXEC")).toBe("1) (integer) 9");
  await expect(bob.output).toBeEmpty();
  await expect(page.locator(".diagram-group.transaction")).toHaveCount(1);
  await page.reload();
  await expect(app.key("stock")).toContainText('"9"');
  await expect(steps(page)).toHaveCount(6);
});

test("typing while looking back returns to the present, and loses nothing", async ({ app, page }) => {
  const [, bob] = await spoilWatch(app);
  await step(page, /SET stock 10/).click();
  await expect(bob.output).toBeEmpty();
  await bob.type("GET stock");
  await expect(bob.output).toContainText('"5"');
  await expect(steps(page)).toHaveCount(7);
});

test("groups a script with what it ran", async ({ app, page }) => {
  await (await app.open()).shell("alice").run(`EVAL "redis.call('SET', 'a', 'x') return redis.call('INCR', 'a')" 0`);
  await expect(steps(page)).toHaveText([/^EVAL/, "SET a xOK", /^INCR a\(error\)/]);
  await expect(page.locator(".diagram-group.script")).toHaveCount(1);
  await expect(app.shell("alice").output).toContainText("those writes stay");
});

test("filters by client and by key", async ({ app, page }) => {
  const [, bob] = await spoilWatch(app);
  await bob.run("SET other stock");
  await page.getByLabel("Filter by key").fill("stock");
  await expect(steps(page)).toHaveText([/^SET stock 10/, /^WATCH/, /^DECR/, /^SET stock 5/, /^EXEC/]);
  await app.choose("Filter by client", "bob");
  await expect(steps(page)).toHaveText(["SET stock 5OK"]);
});

test("draws a window on a long history, which scrolling and the slider move", async ({ app, page }) => {
  await (await app.open()).shell("alice").type("3000 INCR n");
  await expect(step(page, /\(integer\) 3000$/)).toBeInViewport();
  await expect(steps(page)).toHaveCount(100);
  await page.locator(".diagram-scroller").hover();
  const firstAfterScrolling = async () => {
    await page.mouse.wheel(-2500, 0);
    return Number((await steps(page).first().textContent()).match(/\d+$/)[0]);
  };
  await expect.poll(firstAfterScrolling, { intervals: [50] }).toBeLessThanOrEqual(2850);

  await page.getByRole("slider", { name: "Step on view" }).fill("1234");
  await expect(step(page, /\(integer\) 1234$/)).toBeInViewport();
  await expect(app.key("n")).toContainText('"1234"');
  await app.button("Next step").click();
  await expect(app.key("n")).toContainText('"1235"');
  await app.button("Back to now").click();
  await expect(step(page, /\(integer\) 3000$/)).toBeInViewport();
});

test("the end of a scroll does not undo a jump to a far step", async ({ app, page }) => {
  await (await app.open()).shell("alice").type("3000 INCR n");
  await expect(step(page, /\(integer\) 3000$/)).toBeInViewport();
  // As a trackpad's momentum does: the strip moves once the step is chosen, and before it is drawn.
  await page.locator(".diagram-scroller").evaluate((scroller) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      scroller.scrollLeft -= 2500;
      scroller.dispatchEvent(new Event("scroll"));
    });
    observer.observe(scroller, { subtree: true, attributeFilter: ["class"] });
  });
  await page.getByRole("slider", { name: "Step on view" }).fill("1234");
  await expect(step(page, /\(integer\) 1234$/)).toBeInViewport();
});

test("saves the picture as an SVG that stands alone", async ({ app, page }) => {
  const [, bob] = await spoilWatch(app);
  await bob.run('ECHO "<b>&"');
  await expect(steps(page)).toHaveCount(7);
  const [download] = await Promise.all([page.waitForEvent("download"), app.button("Save as SVG").click()]);
  const svg = await readFile(await download.path(), "utf8");
  await page.goto(`data:image/svg+xml,${encodeURIComponent(svg)}`);
  await expect(page.locator("parsererror")).toHaveCount(0);
  await expect(page.locator("svg")).toContainText("bob changed stock after alice watched it");
  await expect(page.locator("svg")).toContainText("ECHO <b>&");
  await expect(page.locator(".diagram-name text").first()).toHaveCSS("fill", "rgb(31, 95, 209)");
});

test("a saved picture holds the steps that are out of sight, up to its limit", async ({ app, page }) => {
  async function savedReplies() {
    const [download] = await Promise.all([page.waitForEvent("download"), app.button("Save as SVG").click()]);
    return (await readFile(await download.path(), "utf8")).match(/(?<=>\(integer\) )\d+/g);
  }
  await app.open();
  await app.shell("alice").type("150 INCR n");
  await expect(page.getByText("150 steps")).toBeVisible();
  expect(await savedReplies()).toHaveLength(150);

  await app.shell("alice").type("1900 INCR n");
  await expect(page.getByText("2,050 steps")).toBeVisible();
  const replies = await savedReplies();
  expect([replies[0], replies.at(-1)]).toEqual(["51", "2050"]);
  await expect(page.getByText("The picture holds steps 51 to 2050 of 2050.")).toBeVisible();
});
