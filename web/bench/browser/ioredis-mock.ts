import RedisMock from "ioredis-mock/browser.js";
import type { Contender } from "./client";
import { offer } from "./workloads";

const client = new RedisMock();

offer({
  client,
  async setMany(pairs) {
    const pipeline = client.pipeline();
    for (const [key, value] of pairs) pipeline.set(key, value);
    return (await pipeline.exec()).at(-1)[1];
  },
  async setInTransaction(key, value) {
    const replies = await client.multi().set(key, value).exec();
    await client.unwatch(); // its EXEC does not
    return replies[0][1];
  },
  async subscribe(channel, onMessage) {
    const subscriber = new RedisMock();
    subscriber.on("message", (_channel, message) => onMessage(message));
    await subscriber.subscribe(channel);
  },
} satisfies Contender);
