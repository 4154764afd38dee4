// The scenario that the owner loads for everyone. A room without one never downloads this.

import { EditorDialog } from "../scenario/EditorDialog";
import { readScenario } from "../scenario/files";
import { ScenarioPanel } from "../scenario/view";
import type { Room } from "./room";

export function showScenario({ playground: { side }, scenario: { value: scenario } }: Room): void {
  const close = (): void => {
    side.value = null;
  };
  side.value = scenario ? <ScenarioPanel key={scenario} scenario={scenario} onClose={close} /> : null;
}

/** Opens the editor, which lets through only a scenario that is sound. A file goes into it first. */
export function chooseScenario(room: Room, source = room.scenario.value?.source.value ?? ""): void {
  const { playground, desk } = room;
  playground.dialog.value = (
    <EditorDialog
      key={source}
      source={source}
      onChange={() => {}}
      onFile={(file) => readScenario(playground, file).then((text) => chooseScenario(room, text), desk.report)}
      onOpen={async (chosen) => {
        playground.closeDialog();
        room.offer(chosen);
      }}
    />
  );
}
