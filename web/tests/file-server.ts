// A file server that does the least it can: no compression, no CORS, no caching, and no type for wasm.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { test as base } from "./fixtures";

const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export class FileServer {
  url = "";
  readonly headers = {};
  readonly #server = createServer((request, response) => {
    const name = decodeURIComponent(new URL(request.url, this.url).pathname).replace(/\/$/, "/index.html");
    try {
      const content = readFileSync(path.join(this.folder, name));
      const type = types[path.extname(name)] ?? "application/octet-stream";
      response.writeHead(200, { "Content-Type": type, ...this.headers }).end(content);
    } catch {
      response.writeHead(404).end("Not found");
    }
  });

  constructor(readonly folder: string) {}

  /** Listens on the same port as before, if it has been stopped. */
  async start() {
    await once(this.#server.listen(Number(this.url && new URL(this.url).port), "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}/`;
    return this;
  }

  async stop() {
    if (!this.#server.listening) return;
    this.#server.close().closeAllConnections();
    await once(this.#server, "close");
  }

  /** Writes a file, and returns its path. */
  write(name: string, content: string | Buffer) {
    const file = path.join(this.folder, name);
    mkdirSync(path.dirname(file), { recursive: true });
    writeFileSync(file, content);
    return file;
  }

  /** Runs `redlane site` on a sub-folder, and returns the site's address. */
  writeSite(...lessons: string[]) {
    execFileSync("../bin/redlane", ["site", path.join(this.folder, "learn/redis"), ...lessons]);
    return `${this.url}learn/redis/`;
  }
}

const fileServer =
  (name: string) =>
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the pattern
  async ({}, use, info) => {
    const server = await new FileServer(info.outputPath(name)).start();
    await use(server);
    await server.stop();
  };

/** Two origins besides redlane's own: `blog` for an author's pages, and `host` for a static site. */
export const test = base.extend<{ blog: FileServer; host: FileServer }>({
  blog: fileServer("blog"),
  host: fileServer("host"),
});
