// Where things go in the picture. Each step has a column to itself, as the server
// does one thing at a time, and each client a lane. Text is monospaced, so its
// width is known without measuring.

import type { TimelineStep } from "../engine";

export const laneHeight = 46;
export const boxHeight = 34;
export const padding = 7;
const characterWidth = 6.95;
const gap = 8;
const margin = 6;
/** The most characters on a line of a step, and in a lane's name. */
const maxLine = 26;
const maxName = 14;

export const groupKinds = ["pipeline", "transaction", "script"] as const;
export type GroupKind = (typeof groupKinds)[number];

export interface Box {
  step: TimelineStep;
  x: number;
  /** The middle of its lane. */
  y: number;
  width: number;
  lines: [string, string];
}

export interface Group {
  kind: GroupKind;
  first: Box;
  left: number;
  right: number;
}

export interface Layout {
  width: number;
  height: number;
  namesWidth: number;
  /** The server's own lane has the client "". */
  lanes: { client: string; name: string; y: number }[];
  boxes: Map<number, Box>;
  groups: Group[];
}

export interface Wording {
  lines(step: TimelineStep): [string, string];
  group(kind: GroupKind): string;
  server: string;
}

/** Lays out steps on the lanes that they use, in the order of `clients`. */
export function layOut(steps: TimelineStep[], clients: string[], wording: Wording): Layout {
  const used = new Set(steps.map(({ client }) => client));
  const lanes = [...new Set([...clients, ...[...used].filter(Boolean), ""])]
    .filter((client) => used.has(client))
    .map((client, i) => ({ client, name: fit(client || wording.server, maxName), y: margin + (i + 0.5) * laneHeight }));
  const middles = new Map(lanes.map(({ client, y }) => [client, y]));

  const boxes = new Map<number, Box>();
  const groups = new Map<string, Group>();
  let x = gap + margin;
  for (const [i, step] of steps.entries()) {
    const lines = wording.lines(step).map((line) => fit(line, maxLine)) as Box["lines"];
    const width = Math.ceil(Math.max(...lines.map(textWidth))) + 2 * padding;
    const box = { step, x, y: middles.get(step.client) as number, width, lines };
    const kinds = groupKinds.filter((kind) => step[kind] > 0);
    for (const kind of kinds) {
      if (groups.has(kind + step[kind])) continue;
      groups.set(kind + step[kind], { kind, first: box, left: box.x, right: 0 });
      box.x += textWidth(wording.group(kind)) + 2 * padding;
    }
    x = box.x + width;
    for (const kind of kinds.toReversed()) {
      if (steps[i + 1]?.[kind] !== step[kind]) x += gap / 2;
      (groups.get(kind + step[kind]) as Group).right = x;
    }
    x += gap;
    boxes.set(step.id, box);
  }
  return {
    width: x + 2 * gap,
    height: lanes.length * laneHeight + 2 * margin,
    namesWidth: Math.ceil(Math.max(0, ...lanes.map(({ name }) => textWidth(name)))) + 36,
    lanes,
    boxes,
    groups: [...groups.values()],
  };
}

/** The path of an arrow from one step to a later one. */
export function arrowPath(from: Box, to: Box, boxes: Box[]): { line: string; head: string } {
  const side = Math.sign(to.y - from.y);
  const endX = to.x + Math.min(to.width / 2, 18);
  // Within one lane, it arches over the steps between.
  const endY = to.y - (side || 1) * (boxHeight / 2 + 1);
  const head = `M${endX} ${endY}l-3.5 ${-6 * (side || 1)}h7z`;
  if (side === 0) return { head, line: `M${from.x + from.width - 12} ${endY}v-3q0-5 5-5H${endX - 5}q5 0 5 5` };
  if (!boxes.some(({ x, y }) => y === from.y && x > from.x && x < to.x)) {
    return { head, line: `M${from.x + from.width} ${from.y}H${endX - 12}q12 0 12 ${side * 12}V${endY - side * 5}` };
  }
  // Steps are in the way, so it runs along the edge of the later one's lane.
  const startX = from.x + from.width - 12;
  const runY = endY - side * 8;
  const startY = from.y + (side * boxHeight) / 2;
  return {
    head,
    line: `M${startX} ${startY}V${runY - side * 3}q0 ${side * 3} 3 ${side * 3}H${endX - 3}q3 0 3 ${side * 3}`,
  };
}

const columns = (character: string): number => (character >= "\u2e80" ? 1.7 : 1);

export function textWidth(text: string): number {
  return [...text].reduce((sum, character) => sum + columns(character) * characterWidth, 0);
}

/** Puts text on one line of at most so many columns. */
function fit(text: string, limit: number): string {
  const characters = [...text.slice(0, 8 * limit).replace(/\s+/g, " ")];
  let used = 0;
  const end = characters.findIndex((character) => {
    used += columns(character);
    return used > limit;
  });
  return end < 0 ? characters.join("") : `${characters.slice(0, end - 1).join("")}…`;
}
