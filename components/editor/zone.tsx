import type { editor } from "monaco-editor/editor";
import { type ReactNode, useId, useLayoutEffect, useState } from "react";
import { createPortal } from "react-dom";

interface ZoneProps {
  editor: editor.ICodeEditor;
  /** From 1. Zero is above the first line. */
  afterLine: number;
  height: number;
  /** Among the zones after one line, the lowest comes first. */
  order?: number;
  children: ReactNode;
}

/** Makes room between two lines of an editor, and shows its children there. */
export function Zone({ editor, afterLine, height, order, children }: ZoneProps): ReactNode {
  const id = useId();
  const [node] = useState(() =>
    Object.assign(document.createElement("div"), { className: "absolute inset-x-0 font-sans" }),
  );

  // Monaco hides a view zone from screen readers, so the content lives in a widget that follows it.
  useLayoutEffect(() => {
    const widget: editor.IOverlayWidget = { getId: () => id, getDomNode: () => node, getPosition: () => null };
    node.style.top = "-100vh";
    editor.addOverlayWidget(widget);
    return () => editor.removeOverlayWidget(widget);
  }, [editor, id, node]);

  useLayoutEffect(() => {
    let zone = "";
    node.style.height = `${height}px`;
    editor.changeViewZones((zones) => {
      zone = zones.addZone({
        afterLineNumber: afterLine,
        ordinal: order,
        heightInPx: height,
        showInHiddenAreas: true,
        domNode: document.createElement("div"),
        onDomNodeTop: (top) => node.style.setProperty("top", `${top}px`),
      });
    });
    const revealForKeyboard = (): void => {
      if (node.querySelector("button:focus-visible"))
        editor.revealLineInCenterIfOutsideViewport(Math.max(afterLine, 1));
    };
    node.addEventListener("focusin", revealForKeyboard);
    return () => {
      node.removeEventListener("focusin", revealForKeyboard);
      editor.changeViewZones((zones) => zones.removeZone(zone));
    };
  }, [editor, node, afterLine, height, order]);

  return createPortal(children, node);
}
