// The scenario that the owner loads for everyone.

import { EditorDialog } from "../scenario/EditorDialog";
import { readScenarioFile } from "../scenario/files";
import { ScenarioPanel } from "../scenario/view";
import type { Room } from "./room";

export function showScenario({ playground: { side }, scenario: { value: scenario } }: Room): void {
  const close = (): void => {
    side.value = null;
  };
  side.value = scenario ? <ScenarioPanel key={scenario} scenario={scenario} onClose={close} /> : null;
}

export function chooseScenario(room: Room, source = room.scenario.value?.source.value ?? ""): void {
  const { playground, desk } = room;
  const open = async (chosen: string): Promise<boolean> => {
    const { problem } = await desk.engine.ask("scenario.check", { source: chosen });
    if (problem) {
      chooseScenario(room, chosen); // the editor shows the fault on its line
    } else {
      playground.closeDialog();
      room.offer(chosen);
    }
    return !problem;
  };
  const onFile = (file: File): void => void readScenarioFile(playground, file).then(open).catch(desk.report);
  playground.dialog.value = <EditorDialog key={source} source={source} onFile={onFile} onOpen={open} />;
}
