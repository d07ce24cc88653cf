import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { reportError } from "@/components/ui/toast";
import type { DocumentClient, DocumentState } from "@/lib/documents/client";
import { ENCODINGS } from "@/lib/text/encodings";
import { ConflictChoices } from "./conflict-zone";
import { EncodingMenu } from "./encoding-menu";
import { openFile } from "./open";
import { useActiveEditor } from "./state";

/** Says why a document cannot simply be saved, and offers the way on. */
export function DocumentBanner({ client, state }: { client: DocumentClient; state: DocumentState }): ReactNode {
  const { path } = client;
  const { status, refusal } = state;
  if (refusal) {
    return (
      <Banner text={refusal.message}>
        <Button size="sm" onClick={() => client.reopen()}>
          {t("Try again")}
        </Button>
      </Banner>
    );
  }
  if (!status) return null;
  const { conflicts, unreadable } = status;
  if (unreadable === "missing") {
    return (
      <Banner text={t("This file was deleted on disk.")}>
        <Button size="sm" onClick={() => client.act({ kind: "save" }).catch(reportError)}>
          {t("Save it again")}
        </Button>
      </Banner>
    );
  }
  if (unreadable) {
    return (
      <Banner
        text={
          unreadable === "binary"
            ? t("The file on disk is now binary, so this text cannot be saved over it.")
            : t("The file on disk is now too large to edit, so this text cannot be saved over it.")
        }
      />
    );
  }
  if (status.lossy) {
    return (
      <Banner
        text={t("This file is not valid {encoding}. It is read-only, so that saving cannot damage it.", {
          encoding: ENCODINGS[status.encoding],
        })}
      >
        <EncodingMenu path={path}>
          <Button size="sm">{t("Reopen with encoding")}</Button>
        </EncodingMenu>
      </Banner>
    );
  }
  if (conflicts.length === 0) return null;
  const showNext = (): void => {
    const from = useActiveEditor.getState()?.line ?? 0;
    const next = conflicts.find(({ line }) => line >= from) ?? conflicts[0];
    openFile(path, { line: (next?.line ?? 0) + 1 });
  };
  return (
    <Banner
      text={
        conflicts.length === 1
          ? t("Unsaved typing overlaps a change on disk.")
          : t("Unsaved typing overlaps {count} changes on disk.", { count: conflicts.length })
      }
    >
      <Button size="sm" onClick={showNext}>
        {conflicts.length === 1 ? t("Show") : t("Show next")}
      </Button>
      {conflicts.length > 1 && <ConflictChoices client={client} ids={conflicts.map(({ id }) => id)} />}
    </Banner>
  );
}

function Banner({ text, children }: { text: string; children?: ReactNode }): ReactNode {
  return (
    <div
      role="alert"
      className="flex shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-b bg-warning-soft px-3 py-1.5 text-xs"
    >
      <TriangleAlert className="size-3.5 shrink-0 text-warning" aria-hidden />
      <span className="wrap-anywhere min-w-40 flex-1">{text}</span>
      {children}
    </div>
  );
}
