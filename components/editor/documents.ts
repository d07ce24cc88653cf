import { workspaceId } from "@/components/api/boot";
import { currentAuthor } from "@/components/api/identity";
import { socketUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { toast } from "@/components/ui/toast";
import { DocumentClient } from "@/lib/documents/client";
import { SocketLink } from "@/lib/documents/link";
import { movedPath } from "@/lib/documents/paths";
import { autoSave } from "./auto-save";
import { deliverBackups, keepBackup } from "./backups";
import { mediaKind } from "./file-kinds";
import { onPathMoved } from "./open";
import { isDirty, useDocuments } from "./state";
import { keepTab, renameTabs, tabPaths, useTabs } from "./tabs";

interface OpenDocument {
  client: DocumentClient;
  /** Users other than tabs. */
  holds: number;
  disposers: (() => void)[];
}

const link = new SocketLink(() => new WebSocket(socketUrl("/sockets/document", { workspaceId, ...currentAuthor() })));
const documents = new Set<OpenDocument>();

/** The document of a file that has a tab or is held. */
export function documentAt(path: string): DocumentClient | undefined {
  return find(path)?.client;
}

/** Keeps a file's document open without a tab. */
export function holdDocument(path: string): { client: DocumentClient; release(): void } {
  const document = find(path) ?? open(path);
  document.holds++;
  return {
    client: document.client,
    release() {
      document.holds--;
      followTabs();
    },
  };
}

export function onDocumentClosed(client: DocumentClient, dispose: () => void): void {
  for (const document of documents) if (document.client === client) document.disposers.push(dispose);
}

/** Closes a document and forgets its unsent typing, which closing a tab alone never does. */
export function abandonDocument(path: string): void {
  const document = find(path);
  if (document) close(document);
}

function find(path: string): OpenDocument | undefined {
  return [...documents].find(({ client }) => client.path === path);
}

function open(path: string): OpenDocument {
  const client = new DocumentClient(link, path);
  const document = { client, holds: 0, disposers: [keepBackup(client), autoSave(client)] };
  documents.add(document);
  let shownPath = path;
  client.on({
    state({ unsent }) {
      publish();
      // A document outlives its tab until the server has its typing.
      if (!unsent && !tabPaths().has(client.path)) queueMicrotask(followTabs);
    },
    typed: () => keepTab(`file:${client.path}`),
    moved(to) {
      for (const other of documents) if (other !== document && other.client.path === to) close(other);
      const from = shownPath;
      shownPath = to;
      renameTabs(from, to);
    },
    keptBoth: () =>
      toast.warning(
        t("Someone changed the same lines of {path} while you were offline. Both versions were kept.", {
          path: client.path,
        }),
        {
          duration: Number.POSITIVE_INFINITY,
        },
      ),
  });
  publish();
  return document;
}

function close(document: OpenDocument): void {
  documents.delete(document);
  for (const dispose of document.disposers) dispose();
  document.client.close();
  publish();
}

function publish(): void {
  useDocuments.setState(new Map([...documents].map(({ client }) => [client.path, client.state])), true);
}

function followTabs(): void {
  const paths = tabPaths();
  for (const document of documents) {
    const { client, holds } = document;
    if (holds === 0 && !paths.has(client.path) && !client.state.unsent) close(document);
  }
  for (const path of paths) if (!mediaKind(path) && !find(path)) open(path);
}

useTabs.subscribe((state, previous) => state.groups !== previous.groups && followTabs());
followTabs();

onPathMoved(({ from, to }) => {
  for (const { client } of [...documents]) {
    const path = movedPath(client.path, from, to);
    if (path !== null) client.reopen(path);
  }
});

void deliverBackups(link, (path) => {
  const client = documentAt(path);
  if (client?.state.refusal) client.reopen();
});

// Unsaved text is safe once the server has it, but it is easy to forget that it is not on disk.
addEventListener("beforeunload", (event) => {
  if ([...useDocuments.getState().values()].some(isDirty)) event.preventDefault();
});
