import { type Contender, clientOf, transactionOf } from "./client";
import { offer } from "./workloads";

const address = "/redlane.js";
const { open } = await import(address);
const redis = await open({ worker: location.search.startsWith("?worker") });
const connection = await redis.connect();
const call = connection.call.bind(connection);

offer({
  client: clientOf(call),
  setMany: async (pairs) => (await connection.pipeline(pairs.map(([key, value]) => ["SET", key, value]))).at(-1),
  setInTransaction: transactionOf(call),
  async subscribe(channel, onMessage) {
    const subscriber = await redis.connect();
    subscriber.onmessage = (push) => onMessage(push[2]);
    await subscriber.call("SUBSCRIBE", channel);
  },
} satisfies Contender);
