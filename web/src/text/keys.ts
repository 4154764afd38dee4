import { catalogue, plural } from "./catalogue";

type ByName<T> = Record<string, T | undefined>;

export const keysText = catalogue({
  panel: ["Server data", "服务器数据"],
  keys: ["Keys", "键"],
  channels: ["Channels", "频道"],
  scripts: ["Scripts", "脚本"],
  atStep: [(step: number) => `step ${step}`, (step: number) => `第 ${step} 步`],
  filter: ["Filter keys", "筛选键"],
  filterExample: ["Filter, or user:*", "筛选，如 user:*"],
  database: ["Database", "数据库"],
  count: [(n: number) => plural(n, "key"), (n: number) => `${n} 个键`],
  more: [(n: number) => `and ${n} more`, (n: number) => `还有 ${n} 个`],
  typeOf: [(type: string, n: number) => `${type} of ${n}`, (type: string, n: number) => `${type}，${n} 项`],
  noKeys: ["No keys yet. They appear here as they are written.", "还没有键。写入后会立即显示在这里。"],
  noMatch: ["No key matches.", "没有匹配的键。"],
  noChannels: ["Nobody is subscribed to anything.", "目前没有任何订阅。"],
  noScripts: [
    "No scripts are loaded. EVAL and SCRIPT LOAD put them here.",
    "还没有加载脚本。EVAL 和 SCRIPT LOAD 会把脚本放到这里。",
  ],
  gone: ["This key does not exist now.", "这个键现在不存在。"],
  valueOf: [(key: string) => `Value of ${key}`, (key: string) => `${key} 的值`],
  bytes: [(n: number) => plural(n, "byte"), (n: number) => `${n} 字节`],
  group: [
    (name: string, consumers: number, pending: number) =>
      `Group ${name}: ${plural(consumers, "consumer")}, ${pending} pending`,
    (name: string, consumers: number, pending: number) =>
      `消费者组 ${name}：${consumers} 个消费者，${pending} 条待确认`,
  ],
  columns: [
    {
      list: ["index", "element"],
      hash: ["field", "value"],
      set: ["member"],
      zset: ["score", "member"],
      stream: ["ID", "fields"],
    } as ByName<string[]>,
    {
      list: ["下标", "元素"],
      hash: ["字段", "值"],
      set: ["成员"],
      zset: ["分数", "成员"],
      stream: ["ID", "字段"],
    } as ByName<string[]>,
  ],
  channelKinds: [
    { channel: "channel", pattern: "pattern", shard: "shard channel" } as ByName<string>,
    { channel: "频道", pattern: "模式", shard: "分片频道" } as ByName<string>,
  ],
});
