import { App, expect, test } from "./fixtures";

test("one click plays a lost update across the two shells", async ({ app }) => {
  await (await app.open()).button("Play a lost update").click();
  await expect(app.shell("bob").output).toContainText("Lost update: bob read demo:stock, then alice changed it");
  await expect(app.shell("alice").output).toContainText("SET demo:stock 9");
  await expect(app.key("demo:stock")).toContainText('"9"');
});

test("adds, renames and closes shells, each with a connection of its own", async ({ app, page }) => {
  await (await app.open()).button("Add a shell").click();
  const carol = app.shell("carol");
  await expect(carol.input).toBeFocused();
  const id = await carol.reply("CLIENT ID");
  expect(await app.shell("alice").reply("CLIENT ID")).not.toBe(id);

  await app.choose("Options of carol", "Rename");
  const name = page.getByRole("textbox", { name: "Name", exact: true });
  for (const [wrong, cause] of [
    ["two words", "only letters"],
    ["bob", "Another pane is named bob"],
  ]) {
    await name.fill(wrong);
    await name.press("Enter");
    await expect(page.getByRole("alert")).toContainText(cause);
  }
  await name.fill("买家");
  await name.press("Enter");
  await expect(app.shell("买家").output).toContainText(id);
  expect(await app.shell("买家").reply("CLIENT ID")).toBe(id);
  await expect(carol.pane).toHaveCount(0);

  await app.button("Close 买家").click();
  expect(await app.shell("alice").reply("INFO clients")).toContain("connected_clients:1\n");
  await page.reload();
  await app.ready();
  await expect(page.locator(".pane")).toHaveCount(3);
});

test("a pub/sub pane subscribes, publishes, and shows what a disconnection loses", async ({ app, page }) => {
  const alice = (await app.open()).shell("alice");
  const pane = page.getByRole("region", { name: "Pub/sub pane pubsub" });
  const messages = pane.locator(".pubsub-message");
  for (const name of ["news.*", "my chat"]) {
    await pane.getByLabel("Channel or pattern to subscribe to").fill(name);
    await app.button("Subscribe").click();
  }
  expect(await alice.reply("PUBLISH news.it <b>hello</b>")).toBe("(integer) 1");
  await expect(messages).toHaveText(['news.it"<b>hello</b>"via news.*alice']);

  await pane.getByLabel("Channel to publish on").fill("my chat");
  await pane.getByLabel("Message", { exact: true }).fill("你好 there");
  await app.button("Publish").click();
  await expect(messages.last()).toHaveText('"my chat""你好 there"pubsub');
  await page.getByRole("tab", { name: "Channels" }).click();
  await expect(app.keys.getByRole("listitem")).toHaveText(['"my chat"channelpubsub', "news.*patternpubsub"]);

  await app.button("Disconnect").click();
  await expect(await alice.run("PUBLISH news.it unheard")).toContainText("Nobody was subscribed to news.it");
  await expect(messages.last()).toContainText('"unheard"lost');
  await app.button("Reconnect").click();
  expect(await alice.reply("PUBLISH news.it back")).toBe("(integer) 1");
  await app.button('Unsubscribe from "my chat"').click();
  expect(await alice.reply('PUBLISH "my chat" anyone')).toBe("(integer) 0");
});

test("a reload keeps the data, the output and the history, and Reset clears them", async ({ app, page }) => {
  const alice = (await app.open()).shell("alice");
  await alice.run("ECHO cleared");
  await alice.input.press("Control+l");
  await alice.run("SET kept 1");
  await page.reload();
  await expect(app.key("kept")).toBeVisible();
  await expect(alice.output).toHaveText("> SET kept 1OK");
  await alice.input.press("ArrowUp");
  await expect(alice.input).toHaveValue("SET kept 1");

  await app.choose("Workspace", "Reset");
  await page.getByRole("dialog").getByRole("button", { name: "Reset" }).click();
  for (const again of [true, false]) {
    await expect(app.keys).toContainText("No keys yet");
    await expect(alice.output).toBeEmpty();
    await alice.input.press("ArrowUp");
    await expect(alice.input).toHaveValue("");
    if (again) await page.reload();
  }
});

test("a second tab works on a copy, which the menu lists", async ({ app, page }) => {
  await (await app.open()).shell("alice").run("SET owner first");
  const second = await new App(await page.context().newPage()).open();
  await expect(second.page.getByRole("status")).toContainText("works on a copy");
  await second.shell("alice").run("SET owner second");
  await page.reload();
  await second.page.reload();
  await expect(app.key("owner")).toContainText('"first"');
  await expect(second.key("owner")).toContainText('"second"');

  await app.button("Workspace").click();
  await expect(page.getByRole("menuitemradio")).toHaveCount(2);
  await expect(page.getByRole("menuitem", { name: "Delete the others" })).toHaveCount(0);
  await page.keyboard.press("Escape");

  await Promise.all([second.page.waitForEvent("close"), second.page.close({ runBeforeUnload: true })]);
  await app.button("Workspace").click();
  await page.getByRole("menuitemradio", { name: /SET owner second/ }).click();
  await expect(app.key("owner")).toContainText('"second"');
  await app.choose("Workspace", "Delete the others");
  await app.button("Delete").click();
  await app.button("Workspace").click();
  await expect(page.getByRole("menuitemradio")).toHaveText([/^This tab/]);
});

test("opens the panes that the first release saved", async ({ app, page }) => {
  const state = {
    version: 1,
    panes: [{ kind: "shell", name: "buyer", history: ["GET stock"], clearedAt: 0, delay: 10 }],
    dismissed: [["bob", 2]],
    scripts: { "one.lua": "return 1" },
  };
  await app.open();
  await page.evaluate(async (state) => {
    const [{ name }] = await indexedDB.databases();
    const { target } = await new Promise((onsuccess) => Object.assign(indexedDB.open(name), { onsuccess }));
    const transaction = target.result.transaction("data", "readwrite");
    transaction.objectStore("data").put(state, [sessionStorage["redlane.workspace."], "state"]);
    await new Promise((oncomplete) => Object.assign(transaction, { oncomplete }));
  }, state);
  await page.reload();
  const buyer = app.shell("buyer");
  await buyer.input.press("ArrowUp");
  await expect(buyer.input).toHaveValue("GET stock");
  await expect(buyer.pane).toContainText("10 ms away");
  expect(await buyer.reply("--eval one.lua")).toBe("(integer) 1");
});
