import type { ComponentChildren, VNode } from "preact";
import { LocaleContext } from "../text/locale";
import { type Playground, PlaygroundContext } from "./playground";

/** Gives what is inside it a playground, with its language and theme. */
export function Root({ playground, children }: { playground: Playground; children: ComponentChildren }): VNode {
  return (
    <PlaygroundContext value={playground}>
      <LocaleContext value={playground.locale}>
        <div class="redlane" lang={playground.locale.language.value} data-theme={playground.theme.value}>
          {children}
        </div>
      </LocaleContext>
    </PlaygroundContext>
  );
}
