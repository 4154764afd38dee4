// One end of the messages between a page and its worker. Most of a message's cost is in waking the other
// thread and in copying to fresh memory. So commands and their output go to and fro in one buffer, which is
// handed over, and after sending either the thread stays awake for a moment.
import type { Report, Request } from "./protocol";

/** How long one thread waits awake for the other, in milliseconds. */
export const patience = 0.5;
const longestRest = 127;

/** Waiting awake in vain costs time where the threads share a core, so it is tried ever more rarely. */
export class Backoff {
  private rest = 0;
  private left = 0;

  isDue(): boolean {
    return this.left-- <= 0;
  }

  record(worked: boolean): void {
    this.rest = worked ? 0 : Math.min(2 * this.rest + 1, longestRest);
    this.left = this.rest;
  }
}

export class Port {
  private readonly backoff = new Backoff();
  private awakeUntil = 0;
  private turning = false;

  constructor(
    private readonly other: Pick<Worker, "postMessage" | "onmessage">,
    onMessage: (message: never) => void,
  ) {
    other.onmessage = ({ data }) => {
      this.stopWaiting();
      onMessage(data as never);
    };
  }

  post(message: Request[] | Report[]): void {
    const transfer = message.filter((item) => item instanceof Uint8Array).map(({ buffer }) => buffer);
    this.other.postMessage(message, transfer);
    if (transfer.length === 0 || !globalThis.scheduler?.postTask || !this.backoff.isDue()) return;
    this.awakeUntil = performance.now() + patience;
    if (!this.turning) this.turn();
  }

  /** Keeps the event loop turning, with tasks that give way to any other. */
  private readonly turn = (): void => {
    this.turning = performance.now() < this.awakeUntil;
    if (this.turning) void scheduler.postTask(this.turn, { priority: "background" });
    else this.stopWaiting();
  };

  private stopWaiting(): void {
    if (this.awakeUntil > 0) this.backoff.record(performance.now() < this.awakeUntil);
    this.awakeUntil = 0;
  }
}
