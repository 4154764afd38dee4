import type { Playground } from "../page/playground";

export function openRaces(_playground: Playground): void {}
