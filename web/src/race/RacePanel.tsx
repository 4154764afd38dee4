import { useSignal, useSignalEffect } from "@preact/signals";
import type { VNode } from "preact";
import { useText } from "../text/locale";
import { raceText } from "../text/race";
import { Tabs } from "../ui";
import type { Bench } from "./bench";
import { LoadView } from "./LoadView";
import { ProblemNotice, Stage } from "./Stage";

export type RaceTab = "step" | "load";

/** A race in the place of the shells. Under load it takes the room of the keys and the timeline too. */
export function RacePanel({ bench, tab: first = "step" }: { bench: Bench; tab?: RaceTab }): VNode {
  const t = useText(raceText);
  const tab = useSignal(first);
  const variants = bench.outline.value?.variants;
  useSignalEffect(() => {
    bench.playground.wide.value = tab.value === "load";
  });
  return (
    <section class="panel race" aria-label={t.race}>
      <div class="panel-head race-head row wrap">
        <Tabs
          label={t.race}
          selected={tab}
          tabs={[
            ["step", t.stepAndCheck],
            ["load", t.underLoad],
          ]}
        />
        <span class="grow" />
        {variants && tab.value === "step" && (
          <select
            class="input"
            aria-label={t.variant}
            value={bench.variant}
            onChange={({ currentTarget }) =>
              bench.open(bench.source.value, currentTarget.value).catch(bench.desk.report)
            }
          >
            {variants.map((variant) => (
              <option key={variant}>{variant}</option>
            ))}
          </select>
        )}
      </div>
      {!bench.stage.value ? (
        <div class="panel-body race-stage">
          <ProblemNotice bench={bench} />
        </div>
      ) : tab.value === "step" ? (
        <Stage bench={bench} />
      ) : (
        <LoadView bench={bench} />
      )}
    </section>
  );
}
