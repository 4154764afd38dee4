// The course is data: lessons/index.json, which server/course writes, and a Markdown file for each
// lesson and language. A place in it is "LESSON/PART".

import type { LessonPart } from "../engine";
import type { Playground } from "../page/playground";
import { addressOf } from "../scenario/files";
import type { Language } from "../text/catalogue";
import { courseText } from "../text/course";
import { scenarioText } from "../text/scenario";
import { Progress } from "./progress";

export interface Edition {
  title: string;
  summary: string;
  path: string;
}

export interface Entry {
  id: string;
  challenges: string[];
  editions: Partial<Record<Language, Edition>>;
}

export interface Lesson {
  /** A lesson from a file or a link has none, and so no progress. */
  entry?: Entry;
  language?: Language;
  source: string;
  title: string;
  parts: LessonPart[];
}

export class Course {
  readonly progress = new Progress();
  entries: Entry[] = [];
  /** Stands for the latest request to open something. An earlier one that is still loading gives way. */
  turn = 0;

  constructor(readonly playground: Playground) {}

  async loadIndex(): Promise<Entry[]> {
    if (this.entries.length === 0) this.entries = JSON.parse(await this.#fetch("index.json")).lessons;
    return this.entries;
  }

  /** A lesson's edition in the page's language, or else in the one that it has. */
  edition({ editions }: Entry): Edition & { language: Language } {
    const wanted = this.playground.locale.language.value;
    const language = editions[wanted] ? wanted : (Object.keys(editions)[0] as Language);
    return { ...(editions[language] as Edition), language };
  }

  async load(entry: Entry): Promise<Lesson> {
    const { title, path, language } = this.edition(entry);
    return { ...(await this.read(await this.#fetch(path))), entry, title, language };
  }

  async read(source: string): Promise<Lesson> {
    const { engine, locale } = this.playground;
    const { title, parts = [], problem } = await engine.ask("lesson.read", { source });
    if (problem)
      throw new Error(locale.text(scenarioText).onLine(problem.line, locale.error({ phrase: problem.cause })));
    return { source, title, parts };
  }

  solvedIn({ id, challenges }: Entry): number {
    return challenges.filter((part) => this.progress.solution(`${id}/${part}`)).length;
  }

  async #fetch(path: string): Promise<string> {
    try {
      const response = await fetch(addressOf(`lessons/${path.split("/").map(encodeURIComponent).join("/")}`));
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return await response.text();
    } catch (error) {
      const { locale } = this.playground;
      throw new Error(locale.text(courseText).cannotLoad(path, locale.error(error)));
    }
  }
}

/** The address of a place, or of a lesson's start. */
export function addressOfPlace(place: string): string {
  return addressOf(`#lesson=${place.split("/").map(encodeURIComponent).join("/")}`);
}

/** Reads a fragment such as #lesson=lock/owner&s1=…, whose last part is an answer, packed as a scenario's link is. */
export function readFragment(fragment: string): { id: string; part: string; packed?: string } {
  const [place = "", packed] = fragment.replace(/^#lessons?=?/, "").split("&");
  const [id = "", part = ""] = (new URLSearchParams(`place=${place}`).get("place") ?? "").split("/");
  return { id, part, packed: packed === undefined ? undefined : `#${packed}` };
}
