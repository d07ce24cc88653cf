import { matchKeyBindingPress, parseKeybinding } from "tinykeys";
import { agentTypesCommands } from "@/components/agent-types/commands";
import { can } from "@/components/api/boot";
import { chatCommands } from "@/components/chat/commands";
import { composerCommands } from "@/components/composer/commands";
import { editorCommands } from "@/components/editor/commands";
import { filesCommands } from "@/components/files/commands";
import { gitCommands } from "@/components/git/commands";
import { languagesCommands } from "@/components/languages/commands";
import { paletteCommands } from "@/components/palette/commands";
import { presenceCommands } from "@/components/presence/commands";
import { previewCommands } from "@/components/preview/commands";
import { reviewCommands } from "@/components/review/commands";
import { searchCommands } from "@/components/search/commands";
import { teamCommands } from "@/components/team/commands";
import { terminalCommands } from "@/components/terminal/commands";
import { isComposing } from "@/components/ui/keys";
import { reportError } from "@/components/ui/toast";
import { usageCommands } from "@/components/usage/commands";
import { workspacesCommands } from "@/components/workspaces/commands";
import type { Command } from "./command";
import { shellCommands } from "./shell-commands";

/** The commands that can run now. */
export function allCommands(): Command[] {
  return [
    ...paletteCommands,
    ...chatCommands,
    ...composerCommands,
    ...agentTypesCommands,
    ...editorCommands,
    ...languagesCommands,
    ...filesCommands,
    ...searchCommands,
    ...terminalCommands,
    ...previewCommands,
    ...reviewCommands,
    ...gitCommands,
    ...usageCommands,
    ...workspacesCommands,
    ...presenceCommands(),
    ...teamCommands,
    ...shellCommands,
  ].filter(({ needs, when }) => (!needs || can(needs)) && (when?.() ?? true));
}

export async function runCommand(command: Command): Promise<void> {
  try {
    await command.run();
  } catch (error) {
    reportError(error);
  }
}

/** Listens ahead of Monaco and the terminal, which would swallow the keys. */
export function bindShortcuts(): () => void {
  const onKeyDown = (event: KeyboardEvent): void => {
    const typing = event.key?.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (typing || isComposing(event) || belongsToTerminal(event)) return;
    const matches = (binding: string): boolean =>
      parseKeybinding(binding).every((press) => matchKeyBindingPress(event, press));
    const command = allCommands().find(({ keys = [] }) => [keys].flat().some(matches));
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    void runCommand(command);
  };
  window.addEventListener("keydown", onKeyDown, { capture: true });
  return () => window.removeEventListener("keydown", onKeyDown, { capture: true });
}

/** Shells and the programs in them use Ctrl with most letters. Only the keys that lead out of the terminal stay ours. */
function belongsToTerminal({ target, ctrlKey, shiftKey, altKey, metaKey, code }: KeyboardEvent): boolean {
  const plainControl = ctrlKey && !shiftKey && !altKey && !metaKey;
  return (
    plainControl &&
    target instanceof Element &&
    target.closest(".xterm") !== null &&
    !["KeyP", "KeyJ", "Backquote"].includes(code)
  );
}
