// Reads the engine's replies, in RESP2 or RESP3, where they lie. They are always whole and well formed.
import type { Reply } from "./types";

export class RedisError extends Error {
  override name = "RedisError";
}

const CR = 13;
const MINUS = 45;
const ZERO = 48;
const exactDigits = 15;
const longestLoop = 128;
const verbatimPrefix = "txt:".length;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
/** An array of each length. */
const scratch = Array.from({ length: longestLoop + 1 }, (_, length) => Array.from({ length }, () => 0));

export class Decoder {
  private bytes: Uint8Array = new Uint8Array();
  private at = 0;

  constructor(readonly binary: boolean) {}

  /** Decodes what one command answered: one value, or for the likes of SUBSCRIBE a b a list of them. */
  decode(bytes: Uint8Array, start: number, end: number): Reply {
    if (start === end) return null;
    // The commonest replies need no parsing: +OK, and a string, which is all that follows its first line.
    if (end - start === 5 && bytes[start] === 43 && bytes[start + 1] === 79 && bytes[start + 2] === 75) return "OK";
    if (bytes[start] === 36 && bytes[start + 1] !== MINUS && !this.binary)
      return text(bytes, lineEnd(bytes, start + 2) + 2, end - 2);
    this.bytes = bytes;
    this.at = start;
    const first = this.value();
    if (this.at === end) return first;
    const values = [first];
    while (this.at < end) values.push(this.value());
    return values;
  }

  private value(): Reply {
    switch (this.bytes[this.at++]) {
      case 36: // $
        return this.bulk(0);
      case 43: // +
        return this.line();
      case 58: // :
        return this.integer();
      case 42: // *
      case 62: // >
      case 126: // ~
        return this.list(this.length());
      case 45: // -
        return new RedisError(this.line());
      case 37: // %
        return this.map();
      case 44: // ,
        return Number(this.line().replace("inf", "Infinity"));
      case 35: // #
        return this.line() === "t";
      case 40: // (
        return BigInt(this.line());
      case 61: // =
        return this.bulk(verbatimPrefix);
      default: // _
        this.line();
        return null;
    }
  }

  private length(): number {
    const { bytes } = this;
    let { at } = this;
    const negative = bytes[at] === MINUS;
    if (negative) at++;
    let n = 0;
    for (let byte = bytes[at]; byte !== CR; byte = bytes[++at]) n = n * 10 + (byte - ZERO);
    this.at = at + 2;
    return negative ? -n : n;
  }

  private integer(): number | bigint {
    const start = this.at;
    const n = this.length();
    if (this.at - 2 - start <= exactDigits || Number.isSafeInteger(n)) return n;
    return BigInt(text(this.bytes, start, this.at - 2));
  }

  private line(): string {
    const { bytes, at } = this;
    const end = lineEnd(bytes, at);
    this.at = end + 2;
    return text(bytes, at, end);
  }

  private bulk(skip: number): Reply {
    const length = this.length();
    if (length < 0) return null;
    const { bytes, at } = this;
    this.at = at + length + 2;
    return this.binary ? bytes.slice(at + skip, at + length) : text(bytes, at + skip, at + length);
  }

  private list(length: number): Reply {
    if (length < 0) return null;
    const items = new Array<Reply>(length);
    for (let i = 0; i < length; i++) items[i] = this.value();
    return items;
  }

  private map(): Reply {
    const pairs = new Map<Reply, Reply>();
    for (let left = this.length(); left > 0; left--) pairs.set(this.value(), this.value());
    return pairs;
  }
}

function lineEnd(bytes: Uint8Array, from: number): number {
  let end = from;
  while (bytes[end] !== CR) end++;
  return end;
}

/** A call to a TextDecoder costs more than a whole GET, so short ASCII is read by hand. */
function text(bytes: Uint8Array, start: number, end: number): string {
  if (end - start <= longestLoop) {
    const codes = scratch[end - start];
    let bits = 0;
    for (let i = 0; i < codes.length; i++) {
      codes[i] = bytes[start + i];
      bits |= codes[i];
    }
    if (bits < 0x80) return String.fromCharCode.apply(null, codes);
  }
  return decoder.decode(bytes.subarray(start, end));
}
