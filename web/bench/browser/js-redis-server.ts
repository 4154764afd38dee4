import { createInMemoryRedis } from "js-redis-server";
import { type Call, type Contender, clientOf, transactionOf } from "./client";
import { offer } from "./workloads";

const redis = await createInMemoryRedis();
const connection = redis.connect();
const call = connection.command.bind(connection) as Call;

offer({
  client: clientOf(call),
  // It has no pipelines; this is the nearest thing.
  setMany: async (pairs) => (await Promise.all(pairs.map(([key, value]) => call("SET", key, value)))).at(-1),
  setInTransaction: transactionOf(call),
  async subscribe(channel, onMessage) {
    const subscriber = redis.connect();
    await subscriber.command("SUBSCRIBE", channel);
    void (async () => {
      for await (const push of subscriber.pushes()) onMessage(push[2]);
    })();
  },
} satisfies Contender);
