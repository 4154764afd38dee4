// What lessons, embeds and rooms build on.

export { Bench } from "./bench";
export { RacePanel, type RaceTab } from "./RacePanel";
export { RunLive } from "./RunLive";
