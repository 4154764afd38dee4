import type { VNode } from "preact";
import { useText } from "../text/locale";
import { roomText } from "../text/room";
import { MemberName } from "./People";
import { type Room, WATCHER } from "./room";

/** A tally of more kinds of result than this says nothing that the list does not. */
const mostKinds = 6;

/** Who got what at the last start signal, in the order that they finished, and who is armed for the next. */
export function Board({ room, empty }: { room: Room; empty: string }): VNode {
  const t = useText(roomText);
  const players = room.members.value.filter(({ rank }) => rank !== WATCHER);
  const finished = players.filter(({ place }) => place > 0).sort((a, b) => a.place - b.place);
  const armed = players.filter((player) => player.armed);
  const rows = [...finished, ...armed.filter(({ place }) => place === 0)];
  const tally = new Map<string, number>();
  for (const { result } of finished) tally.set(result, (tally.get(result) ?? 0) + 1);
  const worthTallying = tally.size < finished.length && tally.size <= mostKinds;

  if (rows.length === 0) return <p class="muted">{empty}</p>;
  return (
    <div class="room-board stack">
      <div class="room-tally row wrap">
        {armed.length > 0 && <span class="badge tone-info">{t.armedCount(armed.length, players.length)}</span>}
        {worthTallying &&
          [...tally].map(([result, count]) => (
            <span key={result} class="badge">
              <bdi class="mono clip">{result}</bdi> × {count}
            </span>
          ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <ol aria-label={t.board} tabIndex={0}>
        {rows.map(({ id, name, place, result, armed }) => (
          <li key={id} class="row">
            <span class="room-place muted">{place || "·"}</span>
            <MemberName room={room} name={name} />
            <bdi class="mono clip grow" title={result || armed}>
              {place > 0 ? result : <span class="muted">{`${t.armed}: ${armed}`}</span>}
            </bdi>
          </li>
        ))}
      </ol>
    </div>
  );
}
