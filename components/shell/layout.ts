import { create } from "zustand";
import { persist } from "zustand/middleware";
import { workspaceId } from "@/components/api/boot";

export type SidebarView = "sessions" | "files" | "search" | "git" | "review" | "automation";
export type PanelTab = "terminal" | "problems";
export type SettingsPage =
  | "general"
  | "account"
  | "members"
  | "people"
  | "audit"
  | "editor"
  | "providers"
  | "keys"
  | "usage"
  | "agents"
  | "policy"
  | "mcp"
  | "languages"
  | "guidance"
  | "memory"
  | "plugins"
  | "agent-types"
  | "prompts";
export type Pane = "chat" | "sidebar" | "editor" | "panel";

interface Layout {
  sidebar: SidebarView;
  sidebarOpen: boolean;
  panel: PanelTab;
  panelOpen: boolean;
  chatOpen: boolean;
  /** In pixels. */
  sizes: { sidebar: number; panel: number; chat: number };
  /** The one pane that a narrow screen shows. */
  pane: Pane;
  settings: SettingsPage | null;
}

export const useLayout = create<Layout>()(
  persist(
    (): Layout => ({
      sidebar: "files",
      sidebarOpen: true,
      panel: "terminal",
      panelOpen: false,
      chatOpen: true,
      sizes: { sidebar: 256, panel: 260, chat: 460 },
      pane: "chat",
      settings: null,
    }),
    {
      name: `layout:${workspaceId}`,
      // A link to a session must show it, so the chat is always open at first.
      partialize: ({ sidebar, sidebarOpen, panel, panelOpen, sizes }) => ({
        sidebar,
        sidebarOpen,
        panel,
        panelOpen,
        sizes,
      }),
    },
  ),
);

const narrowScreen = matchMedia("(max-width: 820px)");
export const useNarrow = create<boolean>(() => narrowScreen.matches);
narrowScreen.addEventListener("change", () => useNarrow.setState(narrowScreen.matches, true));

export function showSidebar(sidebar: SidebarView): void {
  useLayout.setState({ sidebar, sidebarOpen: true, pane: "sidebar" });
}

export function showPanel(panel: PanelTab): void {
  useLayout.setState({ panel, panelOpen: true, pane: "panel" });
}

export function showChat(): void {
  useLayout.setState({ chatOpen: true, pane: "chat" });
}

export function showEditor(): void {
  useLayout.setState({ pane: "editor" });
}

export function toggleSidebar(): void {
  useLayout.setState(({ sidebarOpen }) => ({ sidebarOpen: !sidebarOpen }));
}

export function togglePanel(): void {
  useLayout.setState(({ panelOpen }) => ({ panelOpen: !panelOpen }));
}

export function toggleChat(): void {
  useLayout.setState(({ chatOpen }) => ({ chatOpen: !chatOpen }));
}

export function openSettings(page: SettingsPage = "general"): void {
  useLayout.setState({ settings: page });
}

export function closeSettings(): void {
  useLayout.setState({ settings: null });
}
