// What the loader, the frame and the view pass to each other.

import type { Language } from "../text/catalogue";

export interface Look {
  language: Language;
  theme?: "light" | "dark";
}

export interface Content {
  /** A file, or a link that holds one. */
  from: File | string;
  /** Begin with every step of the transcripts played. */
  played: boolean;
}

/** One of a page's code blocks, among all of them. */
export interface PageBlock {
  texts: string[];
  index: number;
}

/** The loader sends the content once, and the look whenever it changes. */
export interface FrameMessage {
  content?: Content | PageBlock;
  look: Look;
}

/** Something on show. */
export interface Shown {
  restyle(look: Look): void;
  close(): void;
}
