import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { phrases } from "../src/text/phrases";

const engine = join(import.meta.dirname, "../../engine");
const placeholders = (text) => [...new Set(text.match(/\{\d+\}/g))].sort();

/** The formats of every phrase.New in the code that reaches the page. */
function formats() {
  const sources = readdirSync(engine, { recursive: true }).filter((path) => /(?<!_test)\.go$/.test(path));
  return sources.flatMap((path) =>
    [...readFileSync(join(engine, path), "utf8").matchAll(/phrase\.New\(\s*(?:("(?:[^"\\]|\\.)*")|`([^`]*)`)/g)].map(
      ([, quoted, raw]) => raw ?? JSON.parse(quoted),
    ),
  );
}

test("every phrase made in Go has its Chinese", () => {
  expect(formats().length).toBeGreaterThan(0);
  expect(formats().filter((format) => !phrases[format])).toEqual([]);
});

test("every translation belongs to a phrase and keeps its placeholders", () => {
  const known = new Set(formats());
  expect(Object.keys(phrases).filter((format) => !known.has(format))).toEqual([]);
  for (const [format, chinese] of Object.entries(phrases)) {
    expect(placeholders(chinese), format).toEqual(placeholders(format));
  }
});
