import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { addToChat } from "@/components/composer/draft";
import { activeEditor } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { showPanel, useLayout } from "@/components/shell/layout";
import { promptText } from "@/components/ui/dialog";
import { toast } from "@/components/ui/toast";
import type { NewTerminal } from "@/server/terminals";
import { activeTerminal, useTerminals } from "./store";

/** Of longer output, the chat gets the end. */
const MAX_SHARED_CHARS = 100_000;

/** Opens a new terminal and shows it. Without a command it runs the user's shell. Resolves to its id. */
export async function runInTerminal(options: NewTerminal = {}): Promise<string> {
  const created = await api.terminals.create.mutate({ workspaceId, ...options });
  const { terminals } = useTerminals.getState();
  // The answer can overtake the list, and the terminal shown so far would then take the focus.
  if (terminals?.every(({ id }) => id !== created.id)) useTerminals.setState({ terminals: [...terminals, created] });
  showTerminal(created.id);
  return created.id;
}

export function showTerminal(chosenId = useTerminals.getState().chosenId): void {
  useTerminals.setState({ chosenId, wantsFocus: true });
  showPanel("terminal");
}

function hideTerminal(): void {
  useLayout.setState(({ pane }) => ({ panelOpen: false, pane: pane === "panel" ? "editor" : pane }));
  activeEditor()?.focus();
}

export async function toggleTerminal(): Promise<void> {
  const { shown, terminals } = useTerminals.getState();
  if (shown?.hasFocus()) hideTerminal();
  else if (terminals?.length === 0) await runInTerminal();
  else showTerminal();
}

export function stepTerminal(step: number): void {
  const terminals = useTerminals.getState().terminals ?? [];
  const index = terminals.findIndex(({ id }) => id === activeTerminal()?.id);
  showTerminal(terminals.at((index + step) % terminals.length)?.id);
}

export async function closeTerminal(terminal = activeTerminal()): Promise<void> {
  if (terminal) await api.terminals.close.mutate({ workspaceId, id: terminal.id });
}

export async function renameTerminal(terminal = activeTerminal()): Promise<void> {
  if (!terminal) return;
  const name = await promptText({
    title: t("Rename Terminal"),
    label: t("Name"),
    action: t("Rename"),
    initial: terminal.name,
  });
  if (name) await api.terminals.rename.mutate({ workspaceId, id: terminal.id, name });
}

/** Sends the selection, or without one, the last command and its output. */
export async function addTerminalToChat(): Promise<void> {
  const terminal = activeTerminal();
  if (!terminal) return;
  const selection = useTerminals.getState().shown?.selection();
  const output = selection || (await api.terminals.lastOutput.query({ workspaceId, id: terminal.id }));
  if (!output.trim()) {
    toast(t("The terminal has no output yet."));
    return;
  }
  const text = output.length > MAX_SHARED_CHARS ? `…${output.slice(-MAX_SHARED_CHARS)}` : output;
  addToChat({ kind: "snippet", label: t("Terminal: {name}", { name: terminal.name }), text });
}
