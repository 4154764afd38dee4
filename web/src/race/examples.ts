// The races that the page offers to begin with. Their words are in the catalogue, and their code beside this file.

import type { Locale } from "../text/locale";
import { raceExampleCodeText, raceExampleText } from "../text/race";
import flashSale from "./examples/flash-sale.md";
import lease from "./examples/lease.md";
import oversell from "./examples/oversell.md";
import queue from "./examples/queue.md";
import retry from "./examples/retry.md";
import watch from "./examples/watch.md";

const code = { oversell, watch, lease, retry, queue, flashSale };

const shownWords = /(?<=^assert\(.*, ")[^"]+(?="\)$)|(?<=return ")[^"]+|(?<=^variant )[^:]+/gm;

export function examples(locale: Locale): { title: string; source: string }[] {
  const words = locale.text(raceExampleText);
  return Object.entries(code).map(([name, blocks]) => {
    const [title, introduction] = words[name as keyof typeof code];
    return { title, source: `# ${title}\n\n${introduction}\n\n${translated(blocks, locale)}` };
  });
}

/** Translates what a verdict or a load run shows of the code: messages, results and the variants' names. */
function translated(blocks: string, locale: Locale): string {
  const words: Record<string, string> = locale.text(raceExampleCodeText);
  return blocks.replace(shownWords, (english) => words[english] ?? english);
}
