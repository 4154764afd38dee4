import type { Playground } from "../page/playground";

export function newRoom(_playground: Playground): void {}

export function joinRoom(_playground: Playground): void {}
