import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_BOTTOM_PX = 24;

interface StickToBottom {
  stuck: boolean;
  stick(): void;
}

/** Keeps a scroller at its end as its content grows, until the person scrolls up or opens something to read. */
export function useStickToBottom(
  scrollerRef: RefObject<HTMLElement | null>,
  contentRef: RefObject<HTMLElement | null>,
): StickToBottom {
  const [stuck, setStuck] = useState(true);
  const stickNow = useRef(() => {});

  useLayoutEffect(() => {
    const scroller = scrollerRef.current;
    const content = contentRef.current;
    if (!scroller || !content) return;
    let following = true;
    let seen = { top: 0, end: 0 };
    const measure = () => ({ top: scroller.scrollTop, end: scroller.scrollHeight - scroller.clientHeight });
    const follow = (value: boolean): void => {
      following = value;
      setStuck(value);
    };
    // Content that shrinks moves the position up too, but only as far as it shrank.
    const noticeMove = (): void => {
      const now = measure();
      const movedUp = seen.top - now.top > Math.max(0, seen.end - now.end) + 1;
      if (movedUp && now.end - now.top > 1) follow(false);
      else if (now.top > seen.top && now.end - now.top <= NEAR_BOTTOM_PX) follow(true);
      seen = now;
    };
    const onResize = (): void => {
      noticeMove();
      if (seen.end - seen.top <= 1) follow(true);
      if (!following) return;
      scroller.scrollTop = scroller.scrollHeight;
      seen = measure();
    };
    const onClick = ({ target }: MouseEvent): void => {
      if (target instanceof Element && target.closest('[aria-expanded="false"]:not([aria-haspopup])')) follow(false);
    };
    stickNow.current = () => {
      scroller.scrollTop = scroller.scrollHeight;
      seen = measure();
      follow(true);
    };

    const listeners = new AbortController();
    scroller.addEventListener("scroll", noticeMove, { passive: true, signal: listeners.signal });
    scroller.addEventListener("click", onClick, { capture: true, signal: listeners.signal });
    const observer = new ResizeObserver(onResize);
    observer.observe(scroller);
    observer.observe(content);
    return () => {
      listeners.abort();
      observer.disconnect();
    };
  }, [scrollerRef, contentRef]);

  return { stuck, stick: useCallback(() => stickNow.current(), []) };
}
