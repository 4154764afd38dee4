// A proxy that stands in for a network. Chromium's own throttling stops the link while the browser is busy
// with what has arrived, so a large download gets little over half of the stated rate.
import { once } from "node:events";
import { connect, createServer } from "node:net";

const packetSize = 8 << 10;

/** Serves a loopback address through one link, which all connections share. Each pays a round trip to open. */
export async function slowLink(target: string, { bitsPerSecond, roundTrip }) {
  const { hostname, port } = new URL(target);
  const carry = (from, to, link, opensAt) => {
    let delivered = Promise.resolve();
    const deliver = (size, action) => {
      link.freeAt = Math.max(link.freeAt, opensAt, performance.now()) + (8000 * size) / bitsPerSecond;
      const due = new Promise((resolve) => setTimeout(resolve, link.freeAt + roundTrip / 2 - performance.now()));
      delivered = Promise.all([delivered, due]).then(action);
    };
    from.on("data", (data) => {
      for (let at = 0; at < data.length; at += packetSize) {
        const packet = data.subarray(at, at + packetSize);
        deliver(packet.length, () => to.write(packet));
      }
    });
    from.on("close", () => deliver(0, () => to.end()));
    from.on("error", () => {}); // it closes too
  };
  const [up, down] = [{ freeAt: 0 }, { freeAt: 0 }];
  const server = createServer({ noDelay: true }, (browser) => {
    const site = connect({ host: hostname, port: Number(port), noDelay: true });
    carry(browser, site, up, performance.now() + roundTrip);
    carry(site, browser, down, 0);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { address: `http://127.0.0.1:${server.address().port}/`, close: () => server.close() };
}
