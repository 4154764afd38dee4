import type { Lane } from "./protocol";

const FRAME_HEADER = 8;
const firstSize = 1 << 10;
const largestKept = 4 << 20;

/** Gathers what is sent into the frames that the wasm's sendFrames takes. */
export class FrameLane implements Lane {
  start = FRAME_HEADER;
  private buffer?: Uint8Array;

  constructor(private readonly onFirst: () => void) {}

  get bytes(): Uint8Array {
    this.buffer ??= new Uint8Array(firstSize);
    return this.buffer;
  }

  grow(used: number, size: number): void {
    const written = this.bytes.subarray(0, used);
    this.buffer = new Uint8Array(size);
    this.buffer.set(written);
  }

  send(conn: number, end: number): undefined {
    const { bytes, start } = this;
    if (start === FRAME_HEADER) this.onFirst();
    for (let i = 0; i < 4; i++) {
      bytes[start - FRAME_HEADER + i] = conn >>> (8 * i);
      bytes[start - 4 + i] = (end - start) >>> (8 * i);
    }
    this.start = end + FRAME_HEADER;
  }

  /** Gives up the frames, and the buffer that holds them. */
  take(): Uint8Array | undefined {
    if (this.start === FRAME_HEADER) return undefined;
    const frames = this.bytes.subarray(0, this.start - FRAME_HEADER);
    this.start = FRAME_HEADER;
    this.buffer = undefined;
    return frames;
  }

  /** Takes a buffer that has served its turn, if it has none. */
  reuse(buffer: ArrayBufferLike): void {
    if (buffer.byteLength <= largestKept) this.buffer ??= new Uint8Array(buffer);
  }
}
