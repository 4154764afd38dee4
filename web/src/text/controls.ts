import { catalogue } from "./catalogue";

export const controlsText = catalogue({
  clock: ["Clock", "时钟"],
  paused: ["Paused", "已暂停"],
  pause: ["Pause the clock", "暂停时钟"],
  resume: ["Paused: resume the clock", "已暂停：恢复时钟"],
  jump: [(by: string) => `Move the clock ${by}`, (by: string) => `时钟快进 ${by}`],

  faults: ["Faults", "故障"],
  server: ["Server", "服务器"],
  restart: ["Restart", "重启"],
  restartDetail: ["A clean shutdown, then a start", "正常关闭，然后再启动"],
  powerCut: ["Cut the power", "断电"],
  powerCutDetail: ["Only what has reached the disk survives", "只有已落盘的数据能保留"],
  persistence: ["Persistence", "持久化"],
  none: ["None", "不持久化"],
  noneDetail: ["Even a restart loses everything", "即使正常重启也会丢失全部数据"],
  snapshots: ["Snapshots", "快照"],
  snapshotsDetail: ["Minutes of writes are at risk", "可能丢失数分钟的写入"],
  everysec: ["Append-only file, every second", "AOF，每秒落盘"],
  everysecDetail: ["About a second of writes is at risk", "可能丢失约一秒的写入"],
  always: ["Append-only file, always", "AOF，每次写入都落盘"],
  alwaysDetail: ["No answered write is at risk", "已得到回复的写入不会丢失"],
  connections: ["Connections", "连接"],
  drop: [(name: string) => `Drop ${name}`, (name: string) => `断开 ${name}`],
});
