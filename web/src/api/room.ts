import { type Engine, EngineError } from "../engine/engine";
import { phrase } from "../engine/protocol";
import { RoomLink, randomKey } from "../room/link";

/** Makes the engine a member of the room at that address, and settles once it has caught up. */
export function enterRoom(engine: Engine, url: URL): Promise<void> {
  return new Promise((resolve, reject) => {
    engine.on("close", reject);
    new RoomLink(engine, url, {
      name: "js",
      pass: randomKey(),
      onView({ link, reason }, failures) {
        if (link === "live") resolve();
        else if (reason) reject(new EngineError(reason));
        else if (link === "stuck" || failures > 0)
          reject(new EngineError(phrase("the room cannot be reached just now")));
      },
    });
  });
}
