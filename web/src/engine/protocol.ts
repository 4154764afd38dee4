// What an Engine and its Host say to each other. Both send lists, so that one message to or from a
// worker carries all that is waiting. The buffer of frames or of an output becomes the receiver's, to reuse.
import type { Phrase } from "./methods.gen";

export type Request =
  | { kind: "prepare"; module: WebAssembly.Module }
  | { kind: "start"; module: WebAssembly.Module; workspace?: string; wantsOutput: boolean }
  | { kind: "ask"; id: number; method: string; json: string }
  | { kind: "frames"; frames: Uint8Array }
  | { kind: "deliver"; message: Uint8Array };

export type Report =
  | { kind: "ready" | "change" | "restart" }
  | { kind: "answer"; id: number; json: string }
  | { kind: "failure"; id: number; phrase: Phrase }
  | { kind: "notice"; phrase: Phrase }
  | { kind: "dead"; phrase: Phrase }
  | { kind: "post"; message: Uint8Array }
  | { kind: "output"; output: Output };

/** A view of Go's redis.Output. A span is four words: its connection, its kind, and its start and end. */
export interface Output {
  readonly bytes: Uint8Array;
  readonly words: Uint32Array;
  readonly firstByte: number;
  readonly firstSpan: number;
  readonly spanCount: number;
}

export const WORDS_IN_SPAN = 4;
// Kinds of span. Any other says that the connection has closed.
export const REPLY = 0;
export const PUSH = 1;

/** Where a client writes its commands. */
export interface Lane {
  /** A command is written here, from start on. It is another array once anything else has written there. */
  readonly bytes: Uint8Array;
  readonly start: number;
  /** Makes bytes at least size long, keeping those before used. */
  grow(used: number, size: number): void;
  /** Sends the bytes from start up to end. An engine that runs them at once returns its Output, to be read at once. */
  send(conn: number, end: number): Output | undefined;
}

/** Returns the spare buffer if it is large enough, or else a new one. */
export const bufferFor = (size: number, spare?: ArrayBufferLike): ArrayBufferLike =>
  spare && spare.byteLength >= size ? spare : new ArrayBuffer(size);

/** Builds one of our own messages, as Go's phrase.New does. */
export const phrase = (format: string, ...args: unknown[]): Phrase => ({ format, args: args.map(String) });
