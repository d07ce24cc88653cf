import type { editor, IPosition, languages } from "monaco-editor/editor";
import { api } from "@/components/api/client";
import { applyFileEdits, retainModel } from "@/components/editor/models";
import { type Monaco, modelUri } from "@/components/editor/monaco";
import { t } from "@/components/i18n";
import { reportError, toast } from "@/components/ui/toast";
import { messageOf } from "@/lib/errors";
import { FILES, targetOf, toEdit, toRange } from "./protocol";

const MAX_PREVIEWED_FILES = 50;

type Kind = "definition" | "references";

/** Monaco previews only files that have a model, so those of the last answer of each kind are kept open. */
const previewed: Record<Kind, (() => void)[]> = { definition: [], references: [] };

async function locate(kind: Kind, model: editor.ITextModel, position: IPosition): Promise<languages.Location[]> {
  const target = await targetOf(model, position);
  if (!target) return [];
  try {
    const places = await api.languages.locate.query({ ...target, kind });
    const paths = [...new Set(places.map(({ path }) => path))].slice(0, MAX_PREVIEWED_FILES);
    const held = await Promise.all(paths.map((path) => retainModel(path).catch(() => null)));
    for (const release of previewed[kind]) release();
    previewed[kind] = held.flatMap((hold) => hold?.release ?? []);
    return places.map(({ path, range }) => ({ uri: modelUri(path), range: toRange(range) }));
  } catch (error) {
    // Holding Ctrl asks again for every word under the pointer, and one notice is enough.
    toast.error(messageOf(error), { id: "languages.locate" });
    return [];
  }
}

async function rename(model: editor.ITextModel, position: IPosition, newName: string): Promise<void> {
  const target = await targetOf(model, position);
  if (!target) throw new Error(t("No language server is set up for this kind of file."));
  const version = model.getVersionId();
  const files = await api.languages.rename.query({ ...target, newName });
  if (model.isDisposed() || model.getVersionId() !== version)
    throw new Error(t("The file changed meanwhile, so nothing was renamed."));
  const results = await Promise.allSettled(files.map(({ path, edits }) => applyFileEdits(path, edits.map(toEdit))));
  const failed = results.flatMap((result, index) =>
    result.status === "rejected" ? `${files[index]?.path}: ${messageOf(result.reason)}` : [],
  );
  if (failed.length > 0) throw new Error(t("The rename is incomplete. {reasons}", { reasons: failed.join(" ") }));
  if (files.length > 1) toast.success(t("Renamed in {count} files", { count: files.length }));
}

export function registerNavigation({ languages }: Monaco): void {
  languages.registerDefinitionProvider(FILES, {
    provideDefinition: (model, position) => locate("definition", model, position),
  });
  languages.registerReferenceProvider(FILES, {
    provideReferences: (model, position) => locate("references", model, position),
  });
  languages.registerRenameProvider(FILES, {
    // Monaco can edit only the files it has models for, so the edits are made here and it is given none.
    async provideRenameEdits(model, position, newName) {
      await rename(model, position, newName).catch(reportError);
      return { edits: [] };
    },
  });
}
