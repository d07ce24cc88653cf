import { PanelBottom, PanelRight, Search, Settings } from "lucide-react";
import type { ReactNode } from "react";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { openPalette } from "@/components/palette/open";
import { PeopleMenu } from "@/components/presence/people-menu";
import { IconButton } from "@/components/ui/button";
import { Kbd } from "@/components/ui/kbd";
import { WorkspaceSwitcher } from "@/components/workspaces/workspace-switcher";
import { openSettings, toggleChat, togglePanel, useNarrow } from "./layout";

export function TitleBar(): ReactNode {
  const narrow = useNarrow();
  return (
    <header className="flex h-10 shrink-0 items-center gap-2 border-b pr-2 pl-3.5">
      <div className="flex min-w-0 flex-1 items-center gap-2.5">
        <h1 className="shrink-0">
          {/* biome-ignore lint/performance/noImgElement: a static export has no image optimiser */}
          <img src={appUrl("/icon.svg")} alt="Wheelhouse" className="size-5" />
        </h1>
        <WorkspaceSwitcher />
      </div>
      {!narrow && (
        <button
          type="button"
          onClick={() => openPalette()}
          className="flex h-7 w-[min(26rem,36vw)] items-center gap-2 rounded-md border bg-canvas pr-1 pl-2.5 text-faint text-xs hover:border-line-strong"
        >
          <Search className="size-3.5" aria-hidden />
          <span className="mr-auto truncate">{t("Go to a file, or type > for commands")}</span>
          <Kbd keys="$mod+KeyP" />
        </button>
      )}
      <div className="flex items-center justify-end gap-0.5 min-[821px]:flex-1">
        <PeopleMenu />
        {narrow ? (
          <IconButton icon={Search} label={t("Go to a file, or type > for commands")} onClick={() => openPalette()} />
        ) : (
          <>
            <IconButton icon={PanelBottom} label={t("Toggle Bottom Panel")} keys="$mod+KeyJ" onClick={togglePanel} />
            <IconButton icon={PanelRight} label={t("Toggle Chat")} keys="$mod+Alt+KeyB" onClick={toggleChat} />
          </>
        )}
        <IconButton icon={Settings} label={t("Settings")} keys="$mod+Comma" onClick={() => openSettings()} />
      </div>
    </header>
  );
}
