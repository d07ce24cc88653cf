import { useQuery } from "@tanstack/react-query";
import { ShipWheel } from "lucide-react";
import type { ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { FileIcon } from "@/components/files/file-icon";
import { t } from "@/components/i18n";
import { allCommands, runCommand } from "@/components/shell/commands";
import { Checkbox } from "@/components/ui/fields";
import { Kbd } from "@/components/ui/kbd";
import { openFile } from "./open";
import { togglePreference, usePreferences } from "./options";
import { useTabs } from "./tabs";

const SHORTCUTS = ["$mod+KeyP", "$mod+Shift+KeyP", "$mod+Shift+KeyF", "Control+Backquote", "$mod+Comma"];
const MAX_FILES = 5;
const ROW = "flex h-7.5 w-full items-center gap-2 rounded-md px-2 text-left text-muted hover:bg-hover hover:text-fg";

/** What the editor area shows while no tab is open. */
export function Welcome(): ReactNode {
  const recent = useTabs((tabs) => tabs.recent);
  const follow = usePreferences((preferences) => preferences.follow);
  const { data: unsaved = [] } = useQuery(trpc.documents.unsaved.queryOptions({ workspaceId }, { gcTime: 0 }));
  const commands = allCommands();
  return (
    <div className="flex h-full overflow-y-auto p-6">
      <div className="m-auto grid w-full max-w-xs grid-cols-1 gap-5">
        <ShipWheel className="mx-auto size-14 text-line-strong" strokeWidth={1} aria-hidden />
        <div>
          {SHORTCUTS.map((keys) => {
            const command = commands.find((each) => [each.keys].flat().includes(keys));
            return (
              command && (
                <button key={keys} type="button" className={ROW} onClick={() => runCommand(command)}>
                  <span className="flex-1 truncate">{command.title}</span>
                  <Kbd keys={keys} />
                </button>
              )
            );
          })}
        </div>
        <Files title={t("Unsaved changes")} paths={unsaved} />
        <Files title={t("Recent files")} paths={recent.filter((path) => !unsaved.includes(path)).slice(0, MAX_FILES)} />
        <div className="border-t px-2 pt-4 text-muted">
          <Checkbox
            label={t("Open files as the agent works on them")}
            checked={follow}
            onChange={() => togglePreference("follow")}
          />
        </div>
      </div>
    </div>
  );
}

function Files({ title, paths }: { title: string; paths: string[] }): ReactNode {
  if (paths.length === 0) return null;
  return (
    <section aria-label={title}>
      <h2 className="px-2 pb-1 font-medium text-faint text-xs">{title}</h2>
      {paths.map((path) => (
        <button key={path} type="button" className={ROW} onClick={() => openFile(path)}>
          <FileIcon path={path} />
          <span className="truncate">{path}</span>
        </button>
      ))}
    </section>
  );
}
