// The script editor. A script is known by its name, which is all that `--eval` in a shell needs.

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
  desk.drawer.value = <ScriptsPanel />;
}

export async function openScriptFile(playground: Playground, file: File): Promise<void> {
  if (await playground.feature(Scripts).openFile(file)) playground.desk.drawer.value = <ScriptsPanel />;
}
