import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useText } from "../text/locale";
import { uiText } from "../text/ui";
import { Button, classes } from "./Button";

interface DialogProps {
  title: string;
  wide?: boolean;
  /** Buttons for the bottom right. */
  actions?: ComponentChildren;
  /** Called on Escape and on the close button; it should unmount the dialog. */
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal dialog, open for as long as it is mounted. The focus goes to its `autofocus` element. */
export function Dialog({ title, wide, actions, onClose, children }: DialogProps): VNode {
  const t = useText(uiText);
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing, unlike removal, hands the focus back.
    return () => dialog?.close();
  }, []);

  return (
    <dialog ref={ref} class={classes("dialog", wide && "wide")} aria-labelledby={id} onCancel={onClose}>
      <div class="dialog-head row">
        <h2 id={id} class="grow">
          {title}
        </h2>
        <Button kind="quiet" icon="close" label={t.close} onClick={onClose} />
      </div>
      <div class="dialog-body stack">{children}</div>
      {actions && <div class="dialog-actions row wrap">{actions}</div>}
    </dialog>
  );
}
