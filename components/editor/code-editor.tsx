import { type ReactNode, useLayoutEffect, useRef } from "react";
import { t } from "@/components/i18n";
import type { DocumentClient, DocumentState } from "@/lib/documents/client";
import { ConflictZone } from "./conflict-zone";
import { activate, editorOf, reveal, showDocument } from "./editors";
import { useGitGutter } from "./git-gutter";
import { useReveal } from "./state";
import { useTabs } from "./tabs";

/** The banner's choices cover the rest. */
const MAX_CONFLICT_ZONES = 50;

interface CodeEditorProps {
  groupId: number;
  client: DocumentClient;
  state: DocumentState;
}

/** Mounted anew for each path. Needs Monaco to have loaded, and the document's text to have arrived. */
export function CodeEditor({ groupId, client, state }: CodeEditorProps): ReactNode {
  const editor = editorOf(groupId);
  const { path } = client;
  const container = useRef<HTMLDivElement>(null);
  const active = useTabs((tabs) => tabs.activeGroup === groupId);
  const request = useReveal((wanted) => (wanted?.groupId === groupId && wanted.path === path ? wanted : null));
  const readOnly = !state.canEdit || Boolean(state.status?.lossy);

  useLayoutEffect(() => {
    container.current?.append(editor.getContainerDomNode());
    editor.layout();
    return showDocument(groupId, client);
  }, [editor, groupId, client]);

  useLayoutEffect(
    () => editor.updateOptions({ readOnly, readOnlyMessage: { value: t("This file is read-only.") } }),
    [editor, readOnly],
  );

  useLayoutEffect(() => (active ? activate(editor, path) : undefined), [active, editor, path]);

  useLayoutEffect(() => {
    if (!request) return;
    reveal(editor, request);
    useReveal.setState(null, true);
  }, [editor, request]);

  useGitGutter(editor, path);

  return (
    <div ref={container} className="relative min-h-0 flex-1">
      {state.status?.conflicts.slice(0, MAX_CONFLICT_ZONES).map((conflict) => (
        <ConflictZone key={conflict.id} editor={editor} client={client} conflict={conflict} />
      ))}
    </div>
  );
}
