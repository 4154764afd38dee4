// The interface's text. Each area has a file in this folder, with English and
// Simplified Chinese side by side:
//
//   export const roomText = catalogue({
//     join: ["Join", "加入"],
//     people: [(n: number) => `${n} here`, (n: number) => `${n} 人在线`],
//   });
//
// A component reads it with `const t = useText(roomText)`. An area's text is
// bundled with the code that imports it, so it loads on demand too.

export type Language = "en" | "zh";

/** The first of our languages among some language tags, or else English. */
export function languageFor(tags: readonly string[]): Language {
  return /^zh/i.test(tags.find((tag) => /^(en|zh)\b/i.test(tag)) ?? "") ? "zh" : "en";
}

export type Catalogue<Text> = Record<Language, Text>;

export function catalogue<Text>(entries: { [Key in keyof Text]: [en: Text[Key], zh: Text[Key]] }): Catalogue<Text> {
  const pairs = Object.entries<[unknown, unknown]>(entries);
  const column = (index: 0 | 1): Text => Object.fromEntries(pairs.map(([key, pair]) => [key, pair[index]])) as Text;
  return { en: column(0), zh: column(1) };
}

/** An English count: "1 key", "2,000 keys". */
export function plural(count: number, noun: string): string {
  // The first toLocaleString takes 20 ms, which would delay the page's start.
  const digits = count < 1000 ? count : count.toLocaleString("en");
  return `${digits} ${noun}${count === 1 ? "" : "s"}`;
}

/** Lets an English message, which starts in lower case, begin a sentence. */
export function sentence(message: string): string {
  return message.replace(/^[a-z]/, (letter) => letter.toUpperCase());
}
