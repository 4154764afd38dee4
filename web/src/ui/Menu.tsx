// A menu is a native popover, so the browser keeps it above everything, closes
// it on Escape or a click outside, and gives the focus back.

import { useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button, type ButtonProps } from "./Button";
import { Icon, type IconName } from "./Icon";

const margin = 8;

interface MenuProps extends ButtonProps {
  /** What the button reads; without it, give an icon and a label. */
  text?: string;
}

/** A button that opens its children, which are mounted only while it is open. */
export function Menu({ text, children, ...button }: MenuProps): VNode {
  const id = useId();
  const open = useSignal(false);
  const popover = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    if (!open.value || !popover.current) return;
    place(popover.current);
    items(popover.current)[0]?.focus();
  }, [open.value]);

  function onKeyDown(event: KeyboardEvent): void {
    const menu = event.currentTarget as HTMLElement;
    if (event.key === "Tab") menu.hidePopover();
    const all = items(menu);
    const at = all.indexOf(event.target as HTMLElement);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    all.at(to % all.length)?.focus();
  }

  return (
    <>
      <Button kind="quiet" popovertarget={id} aria-haspopup="menu" aria-expanded={open.value} {...button}>
        {text}
      </Button>
      <div
        id={id}
        ref={popover}
        class="menu"
        role="menu"
        popover="auto"
        aria-label={text ?? button.label}
        hidden={!open.value}
        onToggle={(event) => {
          open.value = event.newState === "open";
        }}
        onKeyDown={onKeyDown}
      >
        {open.value && children}
      </div>
    </>
  );
}

function items(menu: HTMLElement): HTMLElement[] {
  return [...menu.querySelectorAll<HTMLElement>(".menu-item:enabled")];
}

/** Puts the menu under its button, or above it where there is more room, and inside the window. */
function place(menu: HTMLElement): void {
  const anchor = (menu.previousElementSibling as HTMLElement).getBoundingClientRect();
  const below = innerHeight - anchor.bottom;
  const up = below < menu.scrollHeight + margin && anchor.top > below;
  menu.style.maxHeight = `${(up ? anchor.top : below) - 2 * margin}px`;
  menu.style.top = `${up ? anchor.top - menu.offsetHeight - 4 : anchor.bottom + 4}px`;
  menu.style.left = `${Math.max(margin, Math.min(anchor.left, innerWidth - menu.offsetWidth - margin))}px`;
}

interface MenuItemProps {
  icon?: IconName;
  /** Makes the item one of a set of choices. */
  checked?: boolean;
  /** A second, quieter line. */
  detail?: string;
  disabled?: boolean;
  onSelect: () => void;
  children: ComponentChildren;
}

export function MenuItem({ icon = "blank", checked, detail, disabled, onSelect, children }: MenuItemProps): VNode {
  const role =
    checked === undefined ? { role: "menuitem" as const } : { role: "menuitemradio" as const, "aria-checked": checked };
  return (
    <button
      type="button"
      class="menu-item"
      {...role}
      disabled={disabled}
      onClick={(event) => {
        event.currentTarget.closest<HTMLElement>(".menu")?.hidePopover();
        onSelect();
      }}
    >
      <Icon name={checked ? "check" : icon} />
      <span class="grow">
        {children}
        {detail && <small>{detail}</small>}
      </span>
    </button>
  );
}

export function MenuGroup({ heading, children }: { heading?: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset may not stand in a menu
    <div class="menu-group" role="group" aria-label={heading}>
      {heading && (
        <div class="menu-heading" aria-hidden="true">
          {heading}
        </div>
      )}
      {children}
    </div>
  );
}
