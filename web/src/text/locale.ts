import { signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Phrase } from "../engine";
import { type Catalogue, type Language, languageFor } from "./catalogue";

/** The language of one playground. Whatever reads text through it follows a switch. */
export class Locale {
  readonly language = signal<Language>("en");
  readonly #chinese = signal<Record<string, string>>({});

  constructor(language: Language = languageFor(navigator.languages)) {
    this.switchTo(language);
  }

  switchTo(language: Language): void {
    this.language.value = language;
    if (language !== "zh") return;
    void import("./phrases").then(({ phrases }) => {
      this.#chinese.value = phrases;
    });
  }

  text<Text>(catalogue: Catalogue<Text>): Text {
    return catalogue[this.language.value];
  }

  /** A message made in Go, in this language. */
  phrase({ format, args }: Phrase): string {
    const local = (this.language.value === "zh" && this.#chinese.value[format]) || format;
    return local.replace(/\{(\d+)\}/g, (placeholder, index) => args?.[index] ?? placeholder);
  }

  /** The message of anything thrown, translated if it carries a phrase. */
  error(error: unknown): string {
    const { phrase, message } = error as { phrase?: Phrase; message?: string };
    return phrase ? this.phrase(phrase) : (message ?? String(error));
  }
}

export const LocaleContext = createContext<Locale | null>(null);

export function useLocale(): Locale {
  return useContext(LocaleContext) as Locale;
}

export function useText<Text>(catalogue: Catalogue<Text>): Text {
  return useLocale().text(catalogue);
}
