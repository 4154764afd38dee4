import type { VNode } from "preact";
import type { HelpPage } from "../engine";
import { helpText } from "../text/help";
import { useText } from "../text/locale";

/** What HELP prints: the commands of a topic, or else how to use the shell. */
export function Help({ page: { topic, commands = [], groups = [] } }: { page: HelpPage }): VNode {
  const t = useText(helpText);
  if (commands.length > 0) {
    return (
      <dl class="shell-help">
        {commands.map(({ name, syntax, summary, group }) => (
          <div key={name}>
            <dt>
              <b>{name}</b> {syntax}
            </dt>
            <dd>
              {summary} <span class="muted">@{group}</span>
            </dd>
          </div>
        ))}
      </dl>
    );
  }
  return (
    <div class="shell-help">
      {topic && <p>{t.unknown(topic)}</p>}
      <dl class="shell-keys">
        {t.usage.map(([keys, effect]) => (
          <div key={keys}>
            <dt>{keys}</dt>
            <dd>{effect}</dd>
          </div>
        ))}
      </dl>
      <p class="muted">{groups.map((group) => `@${group}`).join(" ")}</p>
    </div>
  );
}
