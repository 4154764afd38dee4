import type { VNode } from "preact";
import { useText } from "../text/locale";
import { roomText } from "../text/room";
import { Button, classes, Dialog } from "../ui";
import { OWNER, type Room, WATCHER } from "./room";

export function People({ room }: { room: Room }): VNode {
  const t = useText(roomText);
  return (
    <Dialog title={t.people} onClose={room.playground.closeDialog}>
      <ul class="room-people">
        {room.members.value.map(({ id, name, rank, away }) => (
          <li key={id} class="row">
            <MemberName room={room} name={name} />
            {id === room.view.value?.self.id && <span class="badge">{t.you}</span>}
            {rank === OWNER && <span class="badge tone-info">{t.owner}</span>}
            {rank === WATCHER && <span class="badge">{t.watching}</span>}
            {away && <span class="badge tone-warning">{t.away}</span>}
            {room.owned && rank !== OWNER && (
              <Button kind="quiet" small aria-label={t.removeNamed(name)} onClick={() => room.control("remove", id)}>
                {t.remove}
              </Button>
            )}
          </li>
        ))}
      </ul>
      {room.owned && <small class="muted">{t.removeNote}</small>}
    </Dialog>
  );
}

/** In the colour of the member's first shell. */
export function MemberName({ room, name }: { room: Room; name: string }): VNode {
  return (
    <span class={classes("client-name", room.playground.colour(name))}>
      <bdi class="clip">{name}</bdi>
    </span>
  );
}
