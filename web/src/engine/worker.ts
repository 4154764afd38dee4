import { Host } from "./host";
import type { Request } from "./protocol";

const host = new Host((reports) => postMessage(reports));
addEventListener("message", ({ data }: MessageEvent<Request[]>) => host.receive(data));
