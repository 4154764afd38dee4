// The part of an embed that loads on demand. All the embeds of a page import it once, and so share one wasm.

export { showScenario } from "./ScenarioEmbed";
export { Tutorial } from "./Tutorial";
