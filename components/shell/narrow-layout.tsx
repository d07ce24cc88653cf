import clsx from "clsx";
import { Code, Files, type LucideIcon, MessageSquare, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import { ChatPane } from "@/components/chat/chat-pane";
import { EditorArea } from "@/components/editor/editor-area";
import { t } from "@/components/i18n";
import { Boundary } from "@/components/ui/error-boundary";
import { ActivityRail } from "./activity-rail";
import { BottomPanel } from "./bottom-panel";
import { type Pane, useLayout } from "./layout";
import { Sidebar } from "./sidebar";

const PANES: { id: Pane; title: string; icon: LucideIcon }[] = [
  { id: "chat", title: t("Chat"), icon: MessageSquare },
  { id: "sidebar", title: t("Browse"), icon: Files },
  { id: "editor", title: t("Editor"), icon: Code },
  { id: "panel", title: t("Terminal"), icon: SquareTerminal },
];

export function NarrowLayout(): ReactNode {
  const pane = useLayout((layout) => layout.pane);
  return (
    <>
      <main className="min-h-0 flex-1 bg-canvas">
        <Boundary key={pane}>
          {pane === "chat" && <ChatPane />}
          {pane === "editor" && <EditorArea />}
          {pane === "panel" && <BottomPanel />}
          {pane === "sidebar" && (
            <div className="flex h-full flex-col bg-panel">
              <ActivityRail horizontal />
              <Sidebar />
            </div>
          )}
        </Boundary>
      </main>
      <nav aria-label={t("Panes")} className="flex shrink-0 border-t">
        {PANES.map(({ id, title, icon: Icon }) => (
          <button
            key={id}
            type="button"
            aria-pressed={id === pane}
            onClick={() => useLayout.setState({ pane: id })}
            className={clsx(
              "grid flex-1 justify-items-center gap-0.5 py-2 text-[11px]",
              id === pane ? "text-accent" : "text-muted",
            )}
          >
            <Icon className="size-4.5" strokeWidth={1.75} aria-hidden />
            {title}
          </button>
        ))}
      </nav>
    </>
  );
}
