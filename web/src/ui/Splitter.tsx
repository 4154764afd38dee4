import type { Signal } from "@preact/signals";
import type { TargetedPointerEvent, VNode } from "preact";

const min = 120;
const max = 900;
const keyStep = 24;

interface SplitterProps {
  label: string;
  /** The size in px of the panel that it resizes. */
  size: Signal<number>;
  /** Where that panel lies. */
  panel: "left" | "right" | "below";
}

/** The gap between two panels, which the pointer or the arrow keys move. */
export function Splitter({ label, size, panel }: SplitterProps): VNode {
  const resize = (by: number): void => {
    size.value = Math.min(max, Math.max(min, size.value + (panel === "left" ? by : -by)));
  };

  function onPointerMove(event: TargetedPointerEvent<HTMLElement>): void {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    resize(panel === "below" ? event.movementY : event.movementX);
  }

  return (
    <hr
      class="splitter"
      tabIndex={0}
      aria-label={label}
      aria-orientation={panel === "below" ? "horizontal" : "vertical"}
      aria-valuenow={size.value}
      aria-valuemin={min}
      aria-valuemax={max}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={onPointerMove}
      onKeyDown={(event) =>
        resize(keyStep * ({ ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key] ?? 0))
      }
    />
  );
}
