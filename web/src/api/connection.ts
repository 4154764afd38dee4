// A connection matches replies to calls by their order. When the engine is in this thread, a reply has
// usually come by the time its command is sent, and then a call costs one settled promise and no more.
import type { Engine } from "../engine/engine";
import { type Output, REPLY } from "../engine/protocol";
import { Decoder, RedisError } from "./decode";
import type { Encoder } from "./encode";
import type * as api from "./types";

/** A call or a pipeline that is still short of replies. */
interface Waiter {
  /** For a pipeline, the replies so far. */
  replies: api.Reply[] | undefined;
  count: number;
  resolve(reply: never): void;
  reject(error: Error): void;
  next: Waiter | undefined;
}

const closedError = () => new Error("the connection is closed");

export class Connection implements api.Connection {
  onmessage: api.Connection["onmessage"] = null;
  onclose: api.Connection["onclose"] = null;
  closed = false;
  readonly decoder: Decoder;
  private first: Waiter | undefined;
  private last: Waiter | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly encoder: Encoder,
    private readonly share: (output: Output) => void,
    readonly id: number,
    binary: boolean,
  ) {
    this.decoder = new Decoder(binary);
  }

  call(...command: api.Argument[]): Promise<api.Reply> {
    let output: Output | undefined;
    try {
      if (this.closed) throw closedError();
      const { lane } = this.engine;
      output = lane.send(this.id, this.encoder.encode(lane, lane.start, command));
    } catch (error) {
      return Promise.reject(error);
    }
    if (output?.spanCount !== 1 || this.first !== undefined) return this.wait(undefined, 1, output);
    const { bytes, words, firstByte, firstSpan: at } = output;
    if (words[at] !== this.id || words[at + 1] !== REPLY) return this.wait(undefined, 1, output);
    const reply = this.decoder.decode(bytes, firstByte + words[at + 2], firstByte + words[at + 3]);
    return typeof reply === "object" && reply instanceof RedisError ? Promise.reject(reply) : Promise.resolve(reply);
  }

  pipeline(commands: readonly (readonly api.Argument[])[]): Promise<api.Reply[]> {
    try {
      if (this.closed) throw closedError();
      const { lane } = this.engine;
      let end = lane.start;
      for (const command of commands) {
        if (!Array.isArray(command)) throw new TypeError("a pipeline is an array of commands, each an array");
        end = this.encoder.encode(lane, end, command);
      }
      return commands.length === 0 ? Promise.resolve([]) : this.wait([], commands.length, lane.send(this.id, end));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  close(): void {
    if (this.closed) return;
    this.engine.ask("session.disconnect", { conn: this.id }).catch(() => {}); // a closed engine has no connections
    this.closed = true;
  }

  /** Takes the reply to the oldest command that has none. */
  replied(reply: api.Reply): void {
    const waiter = this.first;
    if (waiter === undefined) return;
    if (waiter.replies && waiter.replies.push(reply) < waiter.count) return;
    this.first = waiter.next;
    if (waiter.replies) waiter.resolve(waiter.replies as never);
    else if (reply instanceof RedisError) waiter.reject(reply);
    else waiter.resolve(reply as never);
  }

  /** Fails whatever still waits, once no more replies can come. */
  ended(): void {
    this.closed = true;
    for (; this.first; this.first = this.first.next) this.first.reject(closedError());
    queueMicrotask(() => this.onclose?.());
  }

  /** Waits for the replies to what was just sent. They may already be in its output. */
  private wait<T>(replies: api.Reply[] | undefined, count: number, output: Output | undefined): Promise<T> {
    if (this.closed) return Promise.reject(closedError());
    return new Promise((resolve, reject) => {
      const waiter = { replies, count, resolve, reject, next: undefined };
      if (this.first && this.last) this.last.next = waiter;
      else this.first = waiter;
      this.last = waiter;
      if (output) this.share(output);
    });
  }
}
