import type { Engine } from "../engine";
import { download } from "../ui";

/** Several times the file that the longest history gives. */
export const maxFileMiB = 32;

/** The engine judges a file's bytes, so they reach it undecoded. */
export function readBase64(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(`${reader.result}`.split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/** Saves a scenario under the name of its title. */
export async function downloadScenario(engine: Engine, source: string): Promise<void> {
  const { title } = await engine.ask("scenario.check", { source });
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["scenario"];
  download(`${words.join("-").slice(0, 60)}.md`, source, "text/markdown");
}

/** The site's address with a fragment. It is never a room's, which would let the link's readers in. */
export function addressOf(fragment: string): string {
  return new URL(".", document.baseURI).href + fragment;
}
