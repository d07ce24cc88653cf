import { CircleAlert, CloudOff } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useOnline } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { lazyComponent } from "@/components/ui/lazy";
import { EmptyState, Loading, Unanswered } from "@/components/ui/states";
import type { DocumentClient, DocumentState } from "@/lib/documents/client";
import { CodeEditor } from "./code-editor";
import { useFileStat } from "./disk-file";
import { DocumentBanner } from "./document-banner";
import { documentAt } from "./documents";
import { ExcerptView } from "./excerpt-view";
import { FileHeader } from "./file-header";
import { mediaKind } from "./file-kinds";
import { MediaView, MissingFile } from "./media-view";
import { loadMonaco } from "./monaco";
import { useDocument } from "./state";

export const LoadedCodeEditor = lazyComponent(() => loadMonaco().then(() => CodeEditor));
const TextPreview = lazyComponent(async () => (await import("./text-preview")).TextPreview);

interface FilePaneProps {
  groupId: number;
  path: string;
  preview: boolean;
}

export function FilePane(props: FilePaneProps): ReactNode {
  const media = mediaKind(props.path);
  return (
    <>
      <FileHeader {...props} />
      <div className="flex min-h-0 flex-1 flex-col">
        {media ? <MediaView path={props.path} kind={media} /> : <TextBody {...props} />}
      </div>
    </>
  );
}

function TextBody({ groupId, path, preview }: FilePaneProps): ReactNode {
  const state = useDocument(path);
  const online = useOnline();
  const client = documentAt(path);
  if (client && state?.refusal && !state.unsent) return <Refused client={client} refusal={state.refusal} />;
  if (!client || !state?.status) {
    return online ? (
      <Loading />
    ) : (
      <EmptyState
        icon={CloudOff}
        title={t("Waiting for the server")}
        description={t("The file opens as soon as the connection is back.")}
      />
    );
  }
  if (preview) return <TextPreview client={client} />;
  return (
    <>
      <DocumentBanner client={client} state={state} />
      <LoadedCodeEditor groupId={groupId} client={client} state={state} />
    </>
  );
}

function Refused({
  client,
  refusal,
}: {
  client: DocumentClient;
  refusal: NonNullable<DocumentState["refusal"]>;
}): ReactNode {
  const { path } = client;
  const { stat, error } = useFileStat(path);
  const version = stat && `${stat.modifiedAt} ${stat.size}`;
  // The file may have come back, or become text.
  useEffect(() => {
    if (version) client.reopen();
  }, [client, version]);

  if (refusal.reason === "error") {
    return (
      <EmptyState icon={CircleAlert} title={t("This file cannot be opened")} description={refusal.message}>
        <Button onClick={() => client.reopen()}>{t("Try again")}</Button>
      </EmptyState>
    );
  }
  if (refusal.reason === "missing" || stat === null) return <MissingFile path={path} />;
  return stat ? <ExcerptView path={path} stat={stat} reason={refusal.reason} /> : <Unanswered error={error} />;
}
