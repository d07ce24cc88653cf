import type { editor } from "monaco-editor/editor";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import type { DocumentClient, DocumentState } from "@/lib/documents/client";
import type { RangeEdit } from "@/lib/text/ranges";
import { createBoundModel } from "./binding";
import { documentAt, holdDocument, onDocumentClosed } from "./documents";
import { loadMonaco } from "./monaco";
import { isDirty } from "./state";

const models = new WeakMap<DocumentClient, editor.ITextModel>();

/** The model of a document whose text has arrived. Needs Monaco to have loaded. */
export function modelOf(client: DocumentClient): editor.ITextModel {
  const existing = models.get(client);
  if (existing && !existing.isDisposed()) return existing;
  const model = createBoundModel(client);
  models.set(client, model);
  const dispose = (): unknown => model.isDisposed() || model.dispose();
  onDocumentClosed(client, dispose);
  // A model's address is fixed.
  client.on({ moved: dispose });
  return model;
}

/** The live model of any text file, kept until it is released. */
export async function retainModel(path: string): Promise<{ model: editor.ITextModel; release(): void }> {
  await loadMonaco();
  const { client, release } = holdDocument(path);
  await until(client, ({ status, refusal }) => Boolean(status || refusal));
  if (client.state.status) return { model: modelOf(client), release };
  release();
  throw new Error(client.state.refusal?.message);
}

/** Resolves when the server has every keystroke made so far in the file, or cannot be reached. */
export async function flushTyping(path: string): Promise<void> {
  await documentAt(path)?.flush();
}

/** Edits any file as this person. It is saved, unless it has unsaved typing. In an open file the edit can be undone. */
export async function applyFileEdits(path: string, edits: RangeEdit[]): Promise<void> {
  const client = documentAt(path);
  if (!client?.state.canEdit || client.state.status?.lossy) {
    await api.documents.edit.mutate({ workspaceId, path, edits });
    return;
  }
  await loadMonaco();
  const wasDirty = isDirty(client.state);
  client.endUndoStep();
  modelOf(client).applyEdits(edits);
  client.endUndoStep();
  if (!wasDirty) await client.act({ kind: "save" });
}

function until(client: DocumentClient, done: (state: DocumentState) => boolean): Promise<void> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (!done(client.state)) return;
      stop();
      resolve();
    };
    const stop = client.on({ state: check });
    check();
  });
}
