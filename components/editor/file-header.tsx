import { Code, Eye, MessageSquarePlus, Save } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { peerClass, peerName } from "@/components/presence/avatar";
import { Button, IconButton } from "@/components/ui/button";
import { formatKeys } from "@/components/ui/keys";
import { reportError } from "@/components/ui/toast";
import { saveFile } from "./actions";
import { Breadcrumbs } from "./breadcrumbs";
import { previewKind } from "./file-kinds";
import { openFile, openPreview } from "./open";
import { addSelectionToChat } from "./selection-to-chat";
import { isDirty, useActiveEditor, useDocument } from "./state";
import { useTabs } from "./tabs";

const MAX_AVATARS = 5;

interface FileHeaderProps {
  groupId: number;
  path: string;
  preview: boolean;
}

export function FileHeader({ groupId, path, preview }: FileHeaderProps): ReactNode {
  const document = useDocument(path);
  const inActiveGroup = useTabs(({ activeGroup }) => activeGroup === groupId);
  const selecting = useActiveEditor((active) => Boolean(active?.selected)) && inActiveGroup;
  return (
    <div className="flex h-7.5 shrink-0 items-center gap-0.5 px-2 text-muted text-xs pointer-coarse:h-9">
      <Breadcrumbs path={path} />
      {document?.unsent && !document.connected && (
        <span className="shrink-0 px-1 text-warning">{t("Offline, kept in this browser")}</span>
      )}
      {document?.peers.slice(0, MAX_AVATARS).map((peer) => (
        <span
          key={peer.id}
          role="img"
          aria-label={t("{name} has this file open", { name: peerName(peer) })}
          title={t("{name} has this file open", { name: peerName(peer) })}
          className={`${peerClass(peer)} grid size-4.5 shrink-0 place-items-center rounded-full bg-(--peer) font-semibold text-[10px] text-white`}
        >
          {[...peerName(peer)][0]?.toUpperCase()}
        </span>
      ))}
      {selecting && (
        <Button
          variant="ghost"
          size="sm"
          icon={MessageSquarePlus}
          title={formatKeys("$mod+KeyI")}
          onClick={addSelectionToChat}
        >
          {t("Add to Chat")}
        </Button>
      )}
      {isDirty(document) && (
        <IconButton
          size="sm"
          icon={Save}
          label={t("Save File")}
          keys="$mod+KeyS"
          onClick={() => saveFile(path).catch(reportError)}
        />
      )}
      {preview ? (
        <IconButton size="sm" icon={Code} label={t("Show Source")} onClick={() => openFile(path)} />
      ) : (
        previewKind(path) && (
          <IconButton
            size="sm"
            icon={Eye}
            label={t("Open Preview")}
            keys="$mod+Shift+KeyV"
            onClick={() => openPreview(path)}
          />
        )
      )}
    </div>
  );
}
