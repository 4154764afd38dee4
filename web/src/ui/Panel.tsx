import type { ComponentChildren, VNode } from "preact";
import { useText } from "../text/locale";
import { uiText } from "../text/ui";
import { Button, classes } from "./Button";

interface PanelProps {
  title: string;
  /** Small buttons beside the title. */
  actions?: ComponentChildren;
  onClose?: () => void;
  class?: string;
  /** Usually a `<div class="panel-body">`, which scrolls; add `padded` for prose. */
  children: ComponentChildren;
}

/** A titled card, the unit that the frame lays out. */
export function Panel({ title, actions, onClose, class: extra, children }: PanelProps): VNode {
  const t = useText(uiText);
  return (
    <section class={classes("panel", extra)} aria-label={title}>
      <div class="panel-head row">
        <h2 class="grow clip">{title}</h2>
        {actions}
        {onClose && <Button kind="quiet" small icon="close" label={t.closeNamed(title)} onClick={onClose} />}
      </div>
      {children}
    </section>
  );
}
