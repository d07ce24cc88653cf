import { type ReactNode, useState } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { ChatPane } from "@/components/chat/chat-pane";
import { EditorArea } from "@/components/editor/editor-area";
import { t } from "@/components/i18n";
import { Boundary } from "@/components/ui/error-boundary";
import { ActivityRail } from "./activity-rail";
import { BottomPanel } from "./bottom-panel";
import { useLayout } from "./layout";
import { Sidebar } from "./sidebar";

const DIVIDER =
  "bg-line outline-none focus-visible:bg-accent data-[separator=active]:bg-accent data-[separator=hover]:bg-accent";

export function WideLayout(): ReactNode {
  const sidebarOpen = useLayout((layout) => layout.sidebarOpen);
  const panelOpen = useLayout((layout) => layout.panelOpen);
  const chatOpen = useLayout((layout) => layout.chatOpen);
  return (
    <main className="flex min-h-0 flex-1">
      <ActivityRail />
      <Group className="min-w-0 flex-1">
        {sidebarOpen && (
          <>
            <SizedPanel id="sidebar" minSize={180}>
              <Sidebar />
            </SizedPanel>
            <Separator aria-label={t("Resize sidebar")} className={`w-px ${DIVIDER}`} />
          </>
        )}
        <Panel id="middle" minSize={200}>
          <Group orientation="vertical">
            <Panel id="editor" minSize={80} className="bg-canvas">
              <Boundary>
                <EditorArea />
              </Boundary>
            </Panel>
            {panelOpen && (
              <>
                <Separator aria-label={t("Resize bottom panel")} className={`h-px ${DIVIDER}`} />
                <SizedPanel id="panel" minSize={100}>
                  <BottomPanel />
                </SizedPanel>
              </>
            )}
          </Group>
        </Panel>
        {chatOpen && (
          <>
            <Separator aria-label={t("Resize chat")} className={`w-px ${DIVIDER}`} />
            <SizedPanel id="chat" minSize={340}>
              <Boundary>
                <ChatPane />
              </Boundary>
            </SizedPanel>
          </>
        )}
      </Group>
    </main>
  );
}

interface SizedPanelProps {
  id: "sidebar" | "panel" | "chat";
  minSize: number;
  children: ReactNode;
}

/** Keeps its size in pixels when the window changes, and remembers it. */
function SizedPanel({ id, minSize, children }: SizedPanelProps): ReactNode {
  const [size] = useState(() => useLayout.getState().sizes[id]);
  return (
    <Panel
      id={id}
      minSize={minSize}
      defaultSize={size}
      groupResizeBehavior="preserve-pixel-size"
      className="bg-canvas"
      onResize={({ inPixels }) => {
        if (inPixels >= minSize) useLayout.setState(({ sizes }) => ({ sizes: { ...sizes, [id]: inPixels } }));
      }}
    >
      {children}
    </Panel>
  );
}
