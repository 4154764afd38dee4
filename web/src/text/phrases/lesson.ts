export const lesson: Record<string, string> = {
  "there is already a part named {0}; name this challenge, as in: challenge fix second-try":
    "已经有一个名为 {0} 的部分；请给这个挑战起个名字，例如：challenge fix second-try",
  "hints end their section, each written as: <details><summary>Hint</summary> … </details>":
    "提示必须放在小节末尾，每条写作：<details><summary>提示</summary> … </details>",
  "a block in a hint cannot run; a solution starts with ```redis solution, ```schedule solution or ```lua solution NAME":
    "提示里的代码块不能运行；答案应以 ```redis solution、```schedule solution 或 ```lua solution NAME 开头",
  "a challenge needs a ## section of its own, which ends with its solution in <details>":
    "每个挑战要独占一个 ## 小节，并以写在 <details> 里的答案结尾",
  "challenge is followed by reach, break, fix or predict, and then perhaps by a name":
    "challenge 后面应是 reach、break、fix 或 predict，之后还可以跟一个名字",
  "this challenge needs a ```lua goal block, a ```redis solution block, and no client programs":
    "这个挑战需要 ```lua goal 和 ```redis solution 代码块，且不能有客户端程序",
  "this challenge needs a race without a schedule, and a ```schedule solution block":
    "这个挑战需要一个不带 schedule 的竞态，以及 ```schedule solution 代码块",
  "the solution replaces {0}, but no client or script here has that name":
    "答案要替换 {0}，但这里没有同名的客户端或脚本",
  "this challenge needs a race without a schedule, and a ```lua solution NAME block":
    "这个挑战需要一个不带 schedule 的竞态，以及 ```lua solution NAME 代码块",
  "this challenge needs a last ```redis block with the commands to predict, and no client programs":
    "这个挑战的最后一个 ```redis 代码块要列出待预测的命令，且不能有客户端程序",
};
