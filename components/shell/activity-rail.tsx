import clsx from "clsx";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { showSidebar, toggleSidebar, useLayout } from "./layout";
import { SIDEBAR_VIEWS } from "./sidebar";

export function ActivityRail({ horizontal }: { horizontal?: boolean }): ReactNode {
  const shown = useLayout((layout) => (horizontal || layout.sidebarOpen ? layout.sidebar : null));
  return (
    <nav
      aria-label={t("Views")}
      className={clsx("flex shrink-0 gap-1 p-1.5", horizontal ? "justify-around border-b" : "flex-col border-r")}
    >
      {SIDEBAR_VIEWS.map(({ id, title, icon: Icon }) => (
        <button
          key={id}
          type="button"
          title={title}
          aria-label={title}
          aria-pressed={id === shown}
          onClick={() => (id === shown && !horizontal ? toggleSidebar() : showSidebar(id))}
          className={clsx(
            "grid h-9 place-items-center rounded-lg",
            horizontal ? "flex-1" : "w-9",
            id === shown ? "bg-selected text-accent" : "text-muted hover:bg-hover hover:text-fg",
          )}
        >
          <Icon className="size-4.5" strokeWidth={1.75} aria-hidden />
        </button>
      ))}
    </nav>
  );
}
