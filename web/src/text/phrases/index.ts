// The Chinese of every phrase that Go makes, keyed by its English format.

import { lesson } from "./lesson";
import { race } from "./race";
import { redis } from "./redis";
import { room } from "./room";
import { runtime } from "./runtime";
import { scenario } from "./scenario";
import { shell } from "./shell";
import { timeline } from "./timeline";

export const phrases: Record<string, string> = {
  ...lesson,
  ...race,
  ...redis,
  ...room,
  ...runtime,
  ...scenario,
  ...shell,
  ...timeline,
};
