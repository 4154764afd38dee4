import { catalogue } from "./catalogue";

export const pubSubText = catalogue({
  pane: [(name: string) => `Pub/sub pane ${name}`, (name: string) => `发布订阅窗格 ${name}`],
  messagesOf: [(name: string) => `Messages of ${name}`, (name: string) => `${name} 的消息`],
  intro: ["Subscribe above, then publish below or from a shell.", "先在上方订阅，再在下方或终端里发布消息。"],
  idle: ["idle", "空闲"],
  connected: ["connected", "已连接"],
  disconnected: ["disconnected", "已断开"],
  disconnect: ["Disconnect", "断开"],
  reconnect: ["Reconnect", "重新连接"],
  reconnected: ["Connected again. Nothing sent meanwhile will come.", "已重新连接。断开期间发布的消息不会再送达。"],
  subscribeTo: ["Channel or pattern to subscribe to", "要订阅的频道或模式"],
  subscribeExample: ["news, or news.*", "news 或 news.*"],
  subscribe: ["Subscribe", "订阅"],
  unsubscribe: [(name: string) => `Unsubscribe from ${name}`, (name: string) => `退订 ${name}`],
  publishOn: ["Channel to publish on", "要发布到的频道"],
  channel: ["Channel", "频道"],
  message: ["Message", "消息"],
  publish: ["Publish", "发布"],
  via: [(pattern: string) => `via ${pattern}`, (pattern: string) => `匹配 ${pattern}`],
  lost: ["lost", "已丢失"],
  server: ["server", "服务器"],
});
