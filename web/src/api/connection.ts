// A connection matches replies to calls by their order. When the engine is in this thread, a reply has
// usually come by the time its command is sent, and then a call costs one settled promise and no more.
import type { Engine } from "../engine/engine";
import { Decoder, RedisError } from "./decode";
import { encode } from "./encode";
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
  // Replies that came while their command was being sent, before anything waited for them.
  private early: api.Reply | undefined;
  private earlyList: api.Reply[] | undefined;

  constructor(
    private readonly engine: Engine,
    readonly id: number,
    binary: boolean,
  ) {
    this.decoder = new Decoder(binary);
  }

  call(...command: api.Argument[]): Promise<api.Reply> {
    try {
      if (this.closed) throw closedError();
      const { lane } = this.engine;
      lane.send(this.id, encode(lane, lane.start, command));
    } catch (error) {
      return Promise.reject(error);
    }
    const reply = this.early;
    if (reply === undefined) return this.wait(undefined, 1);
    this.early = undefined;
    return typeof reply === "object" && reply instanceof RedisError ? Promise.reject(reply) : Promise.resolve(reply);
  }

  pipeline(commands: readonly (readonly api.Argument[])[]): Promise<api.Reply[]> {
    const replies: api.Reply[] = [];
    try {
      if (this.closed) throw closedError();
      const { lane } = this.engine;
      let end = lane.start;
      for (const command of commands) {
        if (!Array.isArray(command)) throw new TypeError("a pipeline is an array of commands, each an array");
        end = encode(lane, end, command);
      }
      this.earlyList = replies;
      if (commands.length > 0) lane.send(this.id, end);
      this.earlyList = undefined;
    } catch (error) {
      return Promise.reject(error);
    }
    return replies.length === commands.length ? Promise.resolve(replies) : this.wait(replies, commands.length);
  }

  close(): void {
    if (this.closed) return;
    this.engine.ask("session.disconnect", { conn: this.id }).catch(() => {}); // a closed engine has no connections
    this.closed = true;
  }

  /** Takes the reply to the oldest command that has none. */
  replied(reply: api.Reply): void {
    const waiter = this.first;
    if (waiter === undefined) {
      if (this.earlyList) this.earlyList.push(reply);
      else this.early = reply;
      return;
    }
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

  private wait<T>(replies: api.Reply[] | undefined, count: number): Promise<T> {
    if (this.closed) return Promise.reject(closedError());
    return new Promise((resolve, reject) => {
      const waiter = { replies, count, resolve, reject, next: undefined };
      if (this.first && this.last) this.last.next = waiter;
      else this.first = waiter;
      this.last = waiter;
    });
  }
}
