import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { addressOf } from "../scenario/files";
import { embedText } from "../text/embed";
import { useText } from "../text/locale";
import { CopyButton, Tabs } from "../ui";

/** The HTML that puts a link's scenario in another page, for the Share dialog. */
export function EmbedCode({ fragment }: { fragment: string }): VNode {
  const t = useText(embedText);
  const form = useSignal<"script" | "iframe">("script");
  const code = {
    script:
      `<script src="${addressOf("redlane-embed.js")}" defer></script>\n` +
      `<redlane-scenario src="${fragment}"></redlane-scenario>`,
    iframe:
      `<iframe src="${addressOf("embed.html")}${fragment}" title="${t.frameTitle}" ` +
      `width="100%" height="640" frameborder="0" loading="lazy" allow="clipboard-write"></iframe>`,
  }[form.value];
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(new URL(addressOf("")).hostname);
  return (
    <details>
      <summary>{t.embed}</summary>
      <div class="stack">
        <div class="row">
          <Tabs
            label={t.embed}
            selected={form}
            tabs={[
              ["script", t.scriptTag],
              ["iframe", "iframe"],
            ]}
          />
          <span class="grow" />
          <CopyButton small text={code}>
            {t.copyCode}
          </CopyButton>
        </div>
        <textarea
          class="input mono"
          rows={4}
          aria-label={t.code}
          readOnly
          value={code}
          onFocus={(event) => event.currentTarget.select()}
        />
        <p class="muted">{isLocal ? t.onlyHere : t.pasteIt}</p>
      </div>
    </details>
  );
}
