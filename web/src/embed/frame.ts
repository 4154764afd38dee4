// The page inside an iframe. Its scenario is in its address, or else comes from the loader in the page around it.

import { languageFor } from "../text/catalogue";
import { embedText } from "../text/embed";
import { fetchScenario } from "./content";
import type { Content, FrameMessage, Look, PageBlock, Shown } from "./types";

const view = import("./view");
const options = new URLSearchParams(location.search);
const address = location.hash ? location.href : options.get("src");
let shown: Promise<Shown> | undefined;

function show(content: Content | PageBlock | Error, look: Look): void {
  document.documentElement.lang = look.language;
  shown ??= view.then(({ showScenario, Tutorial }) =>
    "texts" in content
      ? new Tutorial(content.texts, look).show(document.body, content.index)
      : showScenario(document.body, content, look),
  );
}

function lookInAddress(): Look {
  const [tag, theme] = [options.get("lang"), options.get("theme")];
  return {
    language: languageFor(tag ? [tag] : navigator.languages),
    theme: theme === "light" || theme === "dark" ? theme : undefined,
  };
}

const look = lookInAddress();
if (address) {
  fetchScenario(address, look).then(
    (from) => show({ from, played: options.has("played") }, look),
    (error) => show(error, look),
  );
} else if (options.has("loader")) {
  addEventListener("message", ({ source, data }: MessageEvent<FrameMessage>) => {
    if (source !== parent || !data?.look) return;
    if (data.content) show(data.content, data.look);
    else void shown?.then(({ restyle }) => restyle(data.look));
  });
} else {
  show(new Error(embedText[look.language].noScenario), look);
}
addEventListener("hashchange", () => location.reload());
