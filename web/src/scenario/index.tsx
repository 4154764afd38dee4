import type { Playground } from "../page/playground";

export function share(_playground: Playground): void {}

export function open(_playground: Playground): void {}

export function openLink(_playground: Playground, _hash: string): void {}

export function openFile(_playground: Playground, _file: File): void {}
