import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useText } from "../text/locale";
import { uiText } from "../text/ui";
import { Button, type ButtonProps } from "./Button";

/** Copies `text`, and says so for a moment. */
export function CopyButton({ text, children, ...button }: ButtonProps & { text: string }): VNode {
  const t = useText(uiText);
  const copied = useSignal(false);

  async function onClick(): Promise<void> {
    await copy(text);
    copied.value = true;
    setTimeout(() => {
      copied.value = false;
    }, 1500);
  }

  return (
    <Button icon={copied.value ? "check" : "copy"} aria-live="polite" onClick={onClick} {...button}>
      {copied.value ? t.copied : (children ?? t.copy)}
    </Button>
  );
}

async function copy(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // Plain http:// on a classroom LAN has no navigator.clipboard.
  const fill = (event: ClipboardEvent): void => {
    event.preventDefault();
    event.clipboardData?.setData("text/plain", text);
  };
  document.addEventListener("copy", fill, { once: true });
  document.execCommand("copy");
}
