import { FileDiff, Files, GitBranch, type LucideIcon, MessagesSquare, Search, Workflow } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import { FilesView } from "@/components/files/files-view";
import { t } from "@/components/i18n";
import { Boundary } from "@/components/ui/error-boundary";
import { lazyComponent } from "@/components/ui/lazy";
import { type SidebarView, useLayout } from "./layout";

const SearchView = lazyComponent(async () => (await import("@/components/search/search-view")).SearchView);
export const preloadSearch = SearchView.preload;

export const SIDEBAR_VIEWS: { id: SidebarView; title: string; icon: LucideIcon; View: ComponentType }[] = [
  { id: "files", title: t("Files"), icon: Files, View: FilesView },
  {
    id: "sessions",
    title: t("Sessions"),
    icon: MessagesSquare,
    View: lazyComponent(async () => (await import("@/components/sessions/sessions-view")).SessionsView),
  },
  { id: "search", title: t("Search"), icon: Search, View: SearchView },
  {
    id: "review",
    title: t("Review"),
    icon: FileDiff,
    View: lazyComponent(async () => (await import("@/components/review/review-view")).ReviewView),
  },
  {
    id: "git",
    title: t("Source Control"),
    icon: GitBranch,
    View: lazyComponent(async () => (await import("@/components/git/git-view")).GitView),
  },
  {
    id: "automation",
    title: t("Automation"),
    icon: Workflow,
    View: lazyComponent(async () => (await import("@/components/automation/automation-view")).AutomationView),
  },
];

/** Only the shown view is mounted, so each keeps what must last in a store. */
export function Sidebar(): ReactNode {
  const shown = useLayout((layout) => layout.sidebar);
  return SIDEBAR_VIEWS.filter(({ id }) => id === shown).map(({ id, View }) => (
    <aside key={id} aria-label={t("Sidebar")} className="flex h-full min-h-0 flex-col bg-panel">
      <Boundary>
        <View />
      </Boundary>
    </aside>
  ));
}
