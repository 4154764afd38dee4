import type { Signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";

interface TabsProps<Id extends string> {
  label: string;
  selected: Signal<Id>;
  tabs: [id: Id, text: ComponentChildren][];
}

/** A row of tabs. The caller shows what `selected` names. */
export function Tabs<Id extends string>({ label, selected, tabs }: TabsProps<Id>): VNode {
  function onKeyDown(event: KeyboardEvent): void {
    const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!move) return;
    const to = (tabs.findIndex(([id]) => id === selected.value) + move + tabs.length) % tabs.length;
    const tab = (event.currentTarget as HTMLElement).children[to] as HTMLElement;
    tab.focus();
    tab.click();
  }

  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {tabs.map(([id, text]) => (
        <button
          key={id}
          type="button"
          role="tab"
          aria-selected={id === selected.value}
          tabIndex={id === selected.value ? 0 : -1}
          onClick={() => {
            selected.value = id;
          }}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
