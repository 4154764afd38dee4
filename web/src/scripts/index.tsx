import type { Playground } from "../page/playground";

export function openScripts(_playground: Playground): void {}
