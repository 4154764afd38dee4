import type { Engine } from "../engine/engine";

/** Makes the engine a member of the room at that address. */
export async function enterRoom(_engine: Engine, _url: URL): Promise<void> {
  throw new Error("rooms are not available");
}
