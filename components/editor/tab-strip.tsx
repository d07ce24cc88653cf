import clsx from "clsx";
import { Eye, X } from "lucide-react";
import { type DragEvent, type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { addToChat } from "@/components/composer/draft";
import { FileIcon } from "@/components/files/file-icon";
import { t } from "@/components/i18n";
import { copyText } from "@/components/ui/clipboard";
import { ContextMenu, type MenuItem } from "@/components/ui/menu";
import { reportError } from "@/components/ui/toast";
import { nameOf, parentOf } from "@/lib/files";
import { closeTabs } from "./actions";
import { focusTab, splitTab } from "./open";
import { isDirty, useDocument, useDocuments } from "./state";
import { keepTab, moveTab, pathOfTab, showTab, type Tab, type TabGroup, targetOf, useTabs } from "./tabs";

const DRAG_TYPE = "application/x-wheelhouse-tab";

export function TabStrip({ group }: { group: TabGroup }): ReactNode {
  const [dropIndex, setDropIndex] = useState<number | null>(null);

  function indexAt({ currentTarget, clientX }: DragEvent): number {
    return [...currentTarget.children].filter((tab) => {
      const { left, width } = tab.getBoundingClientRect();
      return left + width / 2 < clientX;
    }).length;
  }

  function onDrop(event: DragEvent): void {
    setDropIndex(null);
    const data = event.dataTransfer.getData(DRAG_TYPE);
    if (!data) return;
    event.preventDefault();
    const { tab, from }: { tab: Tab; from: number } = JSON.parse(data);
    // It may come from another window.
    if (!useTabs.getState().groups.some(({ id, tabs }) => id === from && tabs.includes(tab))) return;
    const index = group.tabs.slice(0, indexAt(event)).filter((other) => other !== tab).length;
    moveTab(tab, from, group.id, index);
  }

  return (
    <div
      role="tablist"
      aria-label={t("Open files")}
      className="flex min-w-0 flex-1 overflow-x-auto [scrollbar-width:none]"
      onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
      onDragOver={(event) => {
        if (!event.dataTransfer.types.includes(DRAG_TYPE)) return;
        event.preventDefault();
        setDropIndex(indexAt(event));
      }}
      onDragLeave={() => setDropIndex(null)}
      onDrop={onDrop}
    >
      {group.tabs.map((tab, index) => (
        <TabItem
          key={tab}
          tab={tab}
          group={group}
          drop={
            dropIndex === index ? "before" : dropIndex === group.tabs.length && index === dropIndex - 1 ? "after" : null
          }
        />
      ))}
    </div>
  );
}

interface TabItemProps {
  tab: Tab;
  group: TabGroup;
  drop: "before" | "after" | null;
}

function TabItem({ tab, group, drop }: TabItemProps): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const path = pathOfTab(tab);
  const document = useDocument(path);
  const view = useTabs(({ views }) => (path === null ? views[targetOf(tab)] : undefined));
  const inActiveGroup = useTabs(({ activeGroup }) => activeGroup === group.id);
  const transient = useTabs((tabs) => tabs.transient === tab);
  const selected = group.order[0] === tab;
  const dirty = isDirty(document);
  const deleted = document?.status?.unreadable === "missing";
  const conflicted = Boolean(document?.status?.conflicts.length);
  const preview = tab.startsWith("preview:");
  const name = nameOf(path ?? "");
  const title = view?.title ?? (preview ? t("Preview {name}", { name }) : name);
  const namesake =
    path !== null && group.tabs.some((other) => pathOfTab(other) !== path && nameOf(pathOfTab(other) ?? "") === name);
  const close = (): void => void closeTabs([tab], group.id).catch(reportError);

  useEffect(() => {
    const strip = element.current?.parentElement;
    if (!selected || !strip) return;
    const observer = new ResizeObserver(() => element.current?.scrollIntoView({ block: "nearest", inline: "nearest" }));
    observer.observe(strip);
    return () => observer.disconnect();
  }, [selected]);

  function onKeyDown(event: KeyboardEvent): void {
    const index = group.tabs.indexOf(tab);
    const target = { ArrowLeft: index - 1, ArrowRight: (index + 1) % group.tabs.length, Home: 0, End: -1 }[event.key];
    if (target !== undefined) {
      showTab(group.tabs.at(target) as Tab, group.id);
      ([...(element.current?.parentElement?.children ?? [])].at(target) as HTMLElement).focus();
    } else if (event.key === "Enter" || event.key === " ") focusTab(tab, group.id);
    else if (event.key === "Delete") close();
    else return;
    event.preventDefault();
  }

  return (
    <ContextMenu items={() => menuOf(tab, group)}>
      <div
        ref={element}
        role="tab"
        aria-selected={selected}
        aria-label={[title, dirty && t("unsaved"), deleted && t("deleted"), conflicted && t("in conflict")]
          .filter(Boolean)
          .join(", ")}
        aria-keyshortcuts="Delete"
        tabIndex={selected ? 0 : -1}
        title={path ?? title}
        draggable
        onDragStart={({ dataTransfer }) => dataTransfer.setData(DRAG_TYPE, JSON.stringify({ tab, from: group.id }))}
        onClick={() => focusTab(tab, group.id)}
        onDoubleClick={() => keepTab(tab)}
        onMouseDown={(event) => event.button === 1 && event.preventDefault()}
        onAuxClick={({ button }) => button === 1 && close()}
        onKeyDown={onKeyDown}
        className={clsx(
          "group relative flex h-9 max-w-64 shrink-0 cursor-pointer select-none items-center gap-1.5 border-r pr-1.5 pl-3",
          selected ? "bg-canvas" : "text-muted hover:text-fg",
          selected && "before:absolute before:inset-x-0 before:top-0 before:h-0.5",
          selected && (inActiveGroup ? "before:bg-accent" : "before:bg-line-strong"),
          drop && "after:absolute after:inset-y-0 after:w-0.5 after:bg-accent",
          drop === "before" ? "after:left-0" : "after:right-0",
        )}
      >
        {path === null ? (
          view && <view.icon className="size-3.5 shrink-0 text-muted" aria-hidden />
        ) : preview ? (
          <Eye className="size-3.5 shrink-0 text-muted" aria-hidden />
        ) : (
          <FileIcon path={path} />
        )}
        <span
          className={clsx(
            "truncate",
            transient && "pr-0.5 italic",
            deleted && "text-danger line-through",
            conflicted && "text-warning",
          )}
        >
          {title}
        </span>
        {namesake && <span className="truncate text-faint text-xs">{nameOf(parentOf(path))}</span>}
        {/* A tab cannot hold another control. The keyboard closes it with Delete. */}
        <span
          aria-hidden
          title={t("Close")}
          onClick={(event) => {
            event.stopPropagation();
            close();
          }}
          className="group/close grid size-5 shrink-0 place-items-center rounded text-muted hover:bg-hover hover:text-fg"
        >
          {dirty && <span className="size-2 rounded-full bg-fg group-hover/close:hidden" />}
          <X
            className={clsx(
              "size-3.5",
              dirty
                ? "hidden group-hover/close:block"
                : !selected && "pointer-fine:invisible pointer-fine:group-hover:visible",
            )}
          />
        </span>
      </div>
    </ContextMenu>
  );
}

function menuOf(tab: Tab, { id, tabs }: TabGroup): MenuItem[] {
  const path = pathOfTab(tab);
  const closing = (label: string, which: Tab[]) => ({
    label,
    disabled: which.length === 0,
    run: () => void closeTabs(which, id).catch(reportError),
  });
  return [
    { ...closing(t("Close"), [tab]), keys: "Alt+KeyW" },
    closing(
      t("Close Others"),
      tabs.filter((other) => other !== tab),
    ),
    closing(t("Close to the Right"), tabs.slice(tabs.indexOf(tab) + 1)),
    closing(
      t("Close Saved"),
      tabs.filter((other) => !isDirty(useDocuments.getState().get(pathOfTab(other) ?? ""))),
    ),
    closing(t("Close All"), tabs),
    "separator",
    { label: t("Split Right"), keys: "$mod+Backslash", run: () => splitTab(tab, id) },
    path !== null && { label: t("Copy Path"), run: () => void copyText(path) },
    path !== null && { label: t("Add to Chat"), run: () => addToChat({ kind: "file", path }) },
  ];
}
