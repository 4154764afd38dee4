// The one script that an author adds to a page, served as redlane-embed.js. docs/embedding.md is its manual.
//
// It is a classic script, so that any server can send it to any page, and it is small: it finds the places
// for embeds, and leaves the rest to view.ts, which comes when one of them is needed.

import { watchBlocks } from "./blocks";
import { ScenarioElement } from "./element";
import { script } from "./slot";

// A theme and a post may both add the script.
if (!customElements.get("redlane-scenario")) customElements.define("redlane-scenario", ScenarioElement);
if (script.dataset.blocks !== undefined) watchBlocks(script.dataset.blocks);
