import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_BOTTOM_PX = 24;
/** A scroll that comes this soon after one of these events is the person's doing. */
const GESTURE_MS = 400;
const GESTURES = ["wheel", "touchmove", "pointerdown", "keydown", "focusin"];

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
    let gestureAt = Number.NEGATIVE_INFINITY;
    let leapAt = Number.NEGATIVE_INFINITY;
    const measure = () => ({ top: scroller.scrollTop, end: scroller.scrollHeight - scroller.clientHeight });
    const follow = (value: boolean): void => {
      following = value;
      setStuck(value);
    };
    // Content that shrinks for a moment, as unfinished Markdown does, pulls the position up too. So a short move
    // counts only with a gesture behind it.
    const noticeMove = (): void => {
      const now = measure();
      const movedUp = seen.top - now.top - Math.max(0, seen.end - now.end);
      const isRecent = (time: number): boolean => performance.now() - time < GESTURE_MS;
      const far = scroller.clientHeight / 2;
      if (Math.abs(now.end - seen.end) > far) leapAt = performance.now();
      const left = movedUp > (isRecent(gestureAt) ? 0.5 : far) && now.end - now.top > 1;
      // When many rows come at once, the virtualiser corrects its guess of their heights by scrolling, however far.
      if (left && following && isRecent(leapAt) && !isRecent(gestureAt)) {
        scroller.scrollTop = scroller.scrollHeight;
        seen = measure();
        return;
      }
      if (left) follow(false);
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
    const onGesture = (): void => {
      gestureAt = performance.now();
    };
    stickNow.current = () => {
      if (following) return;
      scroller.scrollTop = scroller.scrollHeight;
      seen = measure();
      follow(true);
    };

    const listeners = new AbortController();
    scroller.addEventListener("scroll", noticeMove, { passive: true, signal: listeners.signal });
    scroller.addEventListener("click", onClick, { capture: true, signal: listeners.signal });
    for (const type of GESTURES)
      scroller.addEventListener(type, onGesture, { passive: true, signal: listeners.signal });
    // A scrollbar can be dragged long after it was pressed.
    scroller.addEventListener("pointermove", ({ buttons }) => buttons && onGesture(), { signal: listeners.signal });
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
