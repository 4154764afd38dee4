// What lessons and embeds build on.

export { Bench } from "./bench";
export { RacePanel, type RaceTab } from "./RacePanel";
