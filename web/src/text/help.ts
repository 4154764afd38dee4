import { catalogue } from "./catalogue";

export const helpText = catalogue({
  unknown: [
    (topic: string) => `There is no command or group ${topic}.`,
    (topic: string) => `没有名为 ${topic} 的命令或分组。`,
  ],
  usage: [
    [
      ["HELP SET", "Explain a command"],
      ["HELP @list", "List a group of commands"],
      ["5 INCR n", "Repeat a command"],
      ["--eval NAME", "Run a named script"],
      ["Tab", "Complete a command, option or key"],
      ["↑ ↓ Ctrl-R", "Go through or search the history"],
      ["Shift-Enter", "Add a line"],
      ["Ctrl-C", "Stop waiting or listening"],
      ["Ctrl-L", "Clear the screen"],
    ],
    [
      ["HELP SET", "查看命令的说明"],
      ["HELP @list", "列出一组命令"],
      ["5 INCR n", "重复执行命令"],
      ["--eval NAME", "运行已命名的脚本"],
      ["Tab", "补全命令、选项或键名"],
      ["↑ ↓ Ctrl-R", "浏览或搜索历史"],
      ["Shift-Enter", "换行"],
      ["Ctrl-C", "停止等待或退出订阅"],
      ["Ctrl-L", "清屏"],
    ],
  ],
});
