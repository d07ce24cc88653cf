import { AppWindow, MessageSquarePlus, Pencil, Plus, SquareTerminal, Trash2 } from "lucide-react";
import { Tabs } from "radix-ui";
import { type ReactNode, useEffect, useState } from "react";
import { can, workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { TerminalCompany } from "@/components/presence/company";
import { openPreview } from "@/components/preview/open";
import { Button, IconButton } from "@/components/ui/button";
import { ContextMenu } from "@/components/ui/menu";
import { EmptyState, Loading } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { messageOf } from "@/lib/errors";
import type { TerminalInfo } from "@/lib/terminal/protocol";
import { addTerminalToChat, closeTerminal, renameTerminal, runInTerminal, showTerminal } from "./actions";
import { TERMINAL_KEYS } from "./commands";
import { activeTerminal, useTerminals } from "./store";
import { TerminalView } from "./terminal-view";

/** Follows the workspace's terminals, and starts one if the panel opens on none. Returns what went wrong. */
function useTerminalList(): string | null {
  const [problem, setProblem] = useState<string | null>(null);
  useEffect(() => {
    const onError = (error: unknown): void => setProblem(messageOf(error));
    const onData = (terminals: TerminalInfo[]): void => {
      const { terminals: before, shown } = useTerminals.getState();
      if (!before && terminals.length === 0 && can("run")) {
        api.terminals.create.mutate({ workspaceId }).catch(onError);
        return;
      }
      const focusedOneClosed = shown?.hasFocus() && !terminals.some(({ id }) => id === activeTerminal()?.id);
      setProblem(null);
      useTerminals.setState({ terminals });
      if (focusedOneClosed)
        useTerminals.setState({ chosenId: terminals.at(-1)?.id ?? null, wantsFocus: terminals.length > 0 });
    };
    const subscription = api.terminals.list.subscribe({ workspaceId }, { onData, onError });
    return () => {
      subscription.unsubscribe();
      useTerminals.setState({ terminals: null });
    };
  }, []);
  return problem;
}

const create = (): void => void runInTerminal().catch(reportError);

export function TerminalPanel(): ReactNode {
  const problem = useTerminalList();
  const terminals = useTerminals((state) => state.terminals);
  const active = useTerminals(activeTerminal);
  if (!terminals && !problem) return <Loading />;
  if (!terminals || !active) {
    return (
      <EmptyState
        icon={SquareTerminal}
        title={problem ? t("The terminal could not start") : t("No terminal is open")}
        description={problem ?? undefined}
      >
        <Button needs="run" icon={Plus} onClick={create}>
          {t("New Terminal")}
        </Button>
      </EmptyState>
    );
  }
  return (
    <Tabs.Root value={active.id} onValueChange={showTerminal} activationMode="manual" className="flex h-full flex-col">
      <div className="flex shrink-0 items-center gap-0.5 px-1.5 pt-1">
        <Tabs.List aria-label={t("Terminals")} className="flex min-w-0 gap-0.5 overflow-x-auto [scrollbar-width:none]">
          {terminals.map((terminal) => (
            <TerminalTab key={terminal.id} terminal={terminal} />
          ))}
        </Tabs.List>
        <IconButton
          icon={Plus}
          size="sm"
          needs="run"
          label={t("New Terminal")}
          keys={TERMINAL_KEYS.create}
          onClick={create}
        />
        <span className="flex-1" />
        <TerminalCompany id={active.id} />
        <IconButton
          icon={AppWindow}
          size="sm"
          needs="run"
          label={t("Open App Preview")}
          onClick={() => openPreview()}
        />
        <IconButton
          icon={MessageSquarePlus}
          size="sm"
          needs="run"
          label={t("Add Terminal Output to Chat")}
          keys={TERMINAL_KEYS.addToChat}
          onClick={() => addTerminalToChat().catch(reportError)}
        />
        <IconButton
          icon={Trash2}
          size="sm"
          needs="run"
          label={t("Close Terminal")}
          onClick={() => closeTerminal().catch(reportError)}
        />
      </div>
      <Tabs.Content key={active.id} value={active.id} tabIndex={-1} className="min-h-0 flex-1 outline-none">
        <TerminalView terminal={active} />
      </Tabs.Content>
    </Tabs.Root>
  );
}

function TerminalTab({ terminal }: { terminal: TerminalInfo }): ReactNode {
  const rename = (): void => void renameTerminal(terminal).catch(reportError);
  const close = (): void => void closeTerminal(terminal).catch(reportError);
  return (
    <ContextMenu
      items={[
        { needs: "run", label: t("Rename Terminal"), icon: Pencil, run: rename },
        { needs: "run", label: t("Close Terminal"), icon: Trash2, run: close },
      ]}
    >
      <Tabs.Trigger
        value={terminal.id}
        onClick={() => showTerminal(terminal.id)}
        onDoubleClick={rename}
        onAuxClick={(event) => event.button === 1 && close()}
        className="flex h-6 max-w-48 shrink-0 items-center gap-1.5 rounded-md px-2 text-muted text-xs hover:text-fg aria-selected:bg-hover aria-selected:text-fg"
      >
        <SquareTerminal
          className={`size-3.5 shrink-0 ${terminal.exit && terminal.exit.code !== 0 ? "text-danger" : ""}`}
          aria-hidden
        />
        <span className="truncate">{terminal.name}</span>
      </Tabs.Trigger>
    </ContextMenu>
  );
}
