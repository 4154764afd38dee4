import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useText } from "../text/locale";
import { shellText } from "../text/shell";
import { Button } from "../ui";
import type { Feed } from "./feed";

interface ScrollbackProps {
  feed: Feed;
  onClick?: (event: MouseEvent) => void;
  children: ComponentChildren;
}

/** A pane's scrolling part. It follows its end unless the reader has scrolled away. */
export function Scrollback({ feed, onClick, children }: ScrollbackProps): VNode {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const scroller = ref.current as HTMLElement;
    let following = true;
    let top = 0;
    const observer = new ResizeObserver(() => {
      if (following) scroller.scrollTop = scroller.scrollHeight;
    });
    observer.observe(scroller);
    observer.observe(scroller.firstElementChild as Element);
    scroller.onscroll = () => {
      const atEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 8;
      following = atEnd || (following && scroller.scrollTop >= top);
      top = scroller.scrollTop;
    };
    scroller.oninput = () => {
      following = true;
    };
    return () => observer.disconnect();
  }, []);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions lint/a11y/useKeyWithClickEvents: the click only moves the focus, as Tab does
    <div ref={ref} class="panel-body scrollback" onClick={onClick}>
      <div>
        <Earlier feed={feed} />
        {children}
      </div>
    </div>
  );
}

function Earlier({ feed }: { feed: Feed }): VNode | null {
  const t = useText(shellText);
  return feed.hasEarlier.value ? (
    <Button kind="quiet" small icon="up" class="scrollback-earlier" onClick={() => feed.showEarlier()}>
      {t.earlier}
    </Button>
  ) : null;
}
