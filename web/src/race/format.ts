import type { RaceOutcome } from "../engine";
import type { raceText } from "../text/race";

export type RaceWords = (typeof raceText)["en"];

export const whole = (n: number): string => Math.round(n).toLocaleString("en");

/** A time to three digits, in a unit that suits it. */
export function duration(milliseconds: number): string {
  const digits = (n: number): string => n.toLocaleString("en", { maximumSignificantDigits: 3 });
  return milliseconds < 1000 && milliseconds > 0 ? `${digits(milliseconds)} ms` : `${digits(milliseconds / 1000)} s`;
}

/** The same for a load run's figures, which are in microseconds. */
export const simulated = (microseconds: number): string => duration(microseconds / 1000);

export function outcomeName(t: RaceWords, { kind, text, counted }: RaceOutcome): string {
  if (kind === "returned") return text === "nil" ? (counted ?? t.finished) : t.returned(text);
  if (kind === "raised") return t.raised(text);
  return kind === "waiting" ? t.stillWaiting : t.otherOutcomes;
}
