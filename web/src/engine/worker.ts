import { Host } from "./host";
import type { Request } from "./protocol";
import { WorkerEnd } from "./shortcut";

let shortcut: WorkerEnd | undefined;
const host = new Host((reports) => (shortcut ? shortcut.post(reports) : postMessage(reports)));

addEventListener("message", ({ data }: MessageEvent<Request[] | SharedArrayBuffer>) => {
  if (Array.isArray(data)) (shortcut ?? host).receive(data);
  else shortcut = new WorkerEnd(data, host);
});
