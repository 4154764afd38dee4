import type { Playground } from "../page/playground";

export function openLessons(_playground: Playground): void {}

export function openLesson(_playground: Playground, _hash: string): void {}
