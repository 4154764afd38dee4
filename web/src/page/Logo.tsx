import type { VNode } from "preact";

/** It gets its colours from an element of the class `brand` around it. */
export function Logo(): VNode {
  return (
    <svg viewBox="0 0 20 20" aria-hidden="true">
      <rect width="20" height="20" rx="5" />
      <path d="M4 7h12M4 13h12" stroke-width="1.3" />
      <path d="M7.5 7h0m5 6h0" stroke-width="4.5" />
    </svg>
  );
}
