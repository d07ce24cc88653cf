import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { confirm, Dialog, showDialog } from "@/components/ui/dialog";
import type { DocumentClient } from "@/lib/documents/client";
import { nameOf } from "@/lib/files";
import { abandonDocument, documentAt } from "./documents";
import { focusTab } from "./open";
import { isDirty, useDocuments } from "./state";
import { activeGroup, pathOfTab, removeTabs, showTab, type Tab, useTabs } from "./tabs";

export async function saveFile(path: string): Promise<void> {
  const client = documentAt(path);
  if (client?.state.status) await client.act({ kind: "save" });
}

/** One file that cannot be saved does not hold up the others. */
export async function saveAll(): Promise<void> {
  await Promise.all([...useDocuments.getState()].filter(([, state]) => isDirty(state)).map(([path]) => saveFile(path)));
}

export async function revertFile(path: string): Promise<void> {
  const agreed = await confirm({
    title: t("Discard the unsaved changes to {name}?", { name: nameOf(path) }),
    description: t("This includes what other people have typed. Undo brings it back."),
    action: t("Discard"),
    danger: true,
  });
  if (agreed) await documentAt(path)?.act({ kind: "revert" });
}

/** Closes tabs in turn, asking about each file whose last tab has unsaved text. Stops if the person backs out. */
export async function closeTabs(tabs: Tab[], groupId: number): Promise<void> {
  for (const tab of tabs) {
    const path = pathOfTab(tab);
    const client = path === null ? undefined : documentAt(path);
    const sameFile = useTabs
      .getState()
      .groups.flatMap((group) => group.tabs.filter((other) => pathOfTab(other) === path));
    if (client && sameFile.length === 1 && isDirty(client.state)) {
      showTab(tab, groupId);
      if (!(await settleUnsaved(client))) return;
    }
    removeTabs([tab], groupId);
  }
  const { id, order } = activeGroup();
  if (order[0]) focusTab(order[0], id);
}

async function settleUnsaved(client: DocumentClient): Promise<boolean> {
  const answer = await showDialog<Answer>((close) => <UnsavedDialog client={client} close={close} />);
  if (answer === "save") await client.act({ kind: "save" });
  if (answer === "discard" && client.state.refusal) abandonDocument(client.path);
  else if (answer === "discard") await client.act({ kind: "revert" });
  return answer !== "cancel";
}

type Answer = "save" | "discard" | "leave" | "cancel";

function UnsavedDialog({ client, close }: { client: DocumentClient; close(answer: Answer): void }): ReactNode {
  // The unsaved text is shared, so one person closing their tab must not take it from the others.
  const shared = useDocuments(() => client.state.peers.length > 0);
  return (
    <Dialog
      title={t("Save the changes to {name}?", { name: nameOf(client.path) })}
      description={
        shared
          ? t("Someone else has this file open. The unsaved text stays in their editor.")
          : t("They are lost if you do not save them.")
      }
      onClose={() => close("cancel")}
      footer={
        <>
          <Button onClick={() => close("cancel")}>{t("Cancel")}</Button>
          <Button onClick={() => close(shared ? "leave" : "discard")}>
            {shared ? t("Close without saving") : t("Don't save")}
          </Button>
          <Button variant="primary" autoFocus onClick={() => close("save")}>
            {t("Save")}
          </Button>
        </>
      }
    />
  );
}
