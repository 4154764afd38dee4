import type { VNode } from "preact";

export function Timeline(): VNode {
  return <div class="panel" />;
}
