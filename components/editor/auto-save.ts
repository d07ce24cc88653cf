import { toast } from "@/components/ui/toast";
import type { DocumentClient } from "@/lib/documents/client";
import { messageOf } from "@/lib/errors";
import { usePreferences } from "./options";
import { isDirty, useActiveEditor } from "./state";

const AUTO_SAVE_DELAY_MS = 1000;

/** Saves this person's typing as their settings ask. It waits out a conflict or a lost connection, and never brings a deleted file back. */
export function autoSave(client: DocumentClient): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let typed = false;
  let due = false;

  function saveIfDue(): void {
    const { connected, status } = client.state;
    if (!due || !connected || !status || status.conflicts.length > 0 || status.unreadable) return;
    due = false;
    typed = false;
    if (!isDirty(client.state)) return;
    client.act({ kind: "save" }).catch((error) => {
      if (client.state.connected) toast.error(messageOf(error), { id: client.path });
      else due = true;
    });
  }

  function trigger(mode: "delay" | "blur"): void {
    due ||= typed && usePreferences.getState().autoSave === mode;
    saveIfDue();
  }

  client.on({
    typed() {
      typed = true;
      clearTimeout(timer);
      timer = setTimeout(() => trigger("delay"), AUTO_SAVE_DELAY_MS);
    },
    state: saveIfDue,
  });
  const onBlur = (): void => trigger("blur");
  addEventListener("focusout", onBlur);
  const unsubscribe = useActiveEditor.subscribe((active) => active?.path !== client.path && onBlur());
  return () => {
    clearTimeout(timer);
    removeEventListener("focusout", onBlur);
    unsubscribe();
  };
}
