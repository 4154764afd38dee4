// The races that the page offers to begin with. Their words are in the catalogue, and their code beside this file.

import type { Locale } from "../text/locale";
import { raceExampleText } from "../text/race";
import flashSale from "./examples/flash-sale.md";
import lease from "./examples/lease.md";
import oversell from "./examples/oversell.md";
import queue from "./examples/queue.md";
import retry from "./examples/retry.md";
import watch from "./examples/watch.md";

const code = { oversell, watch, lease, retry, queue, flashSale };

export function examples(locale: Locale): { title: string; source: string }[] {
  const words = locale.text(raceExampleText);
  return Object.entries(code).map(([name, blocks]) => {
    const [title, introduction] = words[name as keyof typeof code];
    return { title, source: `# ${title}\n\n${introduction}\n\n${blocks}` };
  });
}
