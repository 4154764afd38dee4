// The script editor. A script is known by its name, which is all that `--eval` in a shell needs.

import type { Desk } from "../page/desk";
import type { Playground } from "../page/playground";
import { ScriptsPanel } from "./ScriptsPanel";
import { Scripts } from "./state";

export async function openScripts(playground: Playground): Promise<void> {
  const { desk } = playground;
  if (desk.drawer.value?.type === ScriptsPanel) {
    desk.drawer.value = null;
    return;
  }
  await playground.feature(Scripts).begin();
  await show(desk);
}

export async function openScriptFile(playground: Playground, file: File): Promise<void> {
  if (await playground.feature(Scripts).openFile(file)) await show(playground.desk);
}

/** The commands come first, as what is typed without them is not completed. */
async function show(desk: Desk): Promise<void> {
  const commands = await desk.engine.ask("scripts.commands");
  desk.drawer.value = <ScriptsPanel commands={commands ?? undefined} />;
}
