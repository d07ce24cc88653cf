import { useSubscription } from "@trpc/tanstack-react-query";
import { workspaceId } from "@/components/api/boot";
import { trpc, useOnline } from "@/components/api/client";
import { recentFiles } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { type Option, PathLabel } from "@/components/palette/option-list";
import { usePathMatches } from "@/components/palette/path-matches";
import { upcomingSessionId, useOpenSession, useSession } from "@/components/session/store";
import { attachmentLabel } from "@/lib/attachments";
import { formatMention, mentionBefore } from "@/lib/mentions";
import type { SlashCommand } from "@/lib/session/types";
import type { PathMatch } from "@/server/runner/types";
import { useDraftConfig } from "./config";
import { attach } from "./draft";

const MAX_RECENT = 5;

/** What is being completed. It runs from `start` to the caret at `end`. */
export interface Trigger {
  kind: "mention" | "command";
  start: number;
  end: number;
  query: string;
}

export function triggerAt(text: string, caret: number): Trigger | null {
  const command = /^\/([\w:.-]*)$/.exec(text.slice(0, caret));
  if (command) return { kind: "command", start: 0, end: caret, query: command[1] ?? "" };
  const mention = mentionBefore(text, caret);
  return mention && { kind: "mention", end: caret, ...mention };
}

export interface Suggestions {
  options: Option[];
  /** Null if the options answer what has been typed. Otherwise it waits for those that do. */
  catchUp: (() => Promise<Option[]>) | null;
  /** The option that is already typed in full and takes nothing after it. Enter sends it. */
  completeKey: string | null;
}

/** `insert` puts text in place of the trigger. */
export function useSuggestions(draftKey: string, trigger: Trigger | null, insert: (text: string) => void): Suggestions {
  const online = useOnline();
  const commands = useCommands(trigger?.kind === "command");
  const query = trigger?.kind === "mention" && online ? trigger.query : null;
  const { matches = [], catchUp } = usePathMatches(query, true);

  if (trigger?.kind === "command") {
    const found = findCommands(commands, trigger.query);
    const complete = found.find(({ name, hint }) => name === trigger.query && !hint);
    return {
      options: found.map((command) => commandOption(command, insert)),
      catchUp: null,
      completeKey: complete?.name ?? null,
    };
  }
  if (query === null) return { options: [], catchUp: null, completeKey: null };

  const toOptions = (found: PathMatch[]): Option[] =>
    (query ? found : withRecentFirst(found)).map((match) => ({
      key: match.path,
      content: <PathLabel {...match} />,
      pick() {
        const attachment = { kind: match.kind, path: match.path };
        insert(`${formatMention(attachmentLabel(attachment))} `);
        attach(draftKey, attachment);
      },
    }));
  return { options: toOptions(matches), catchUp: catchUp && (() => catchUp().then(toOptions)), completeKey: null };
}

/** A session that has no message yet is not watched, so its agent's commands are asked for while they are wanted. */
function useCommands(wanted: boolean): SlashCommand[] {
  const known = useSession((session) => session?.head.commands);
  const enabled = useOpenSession(({ id }) => id === null) && wanted;
  const input = { workspaceId, sessionId: upcomingSessionId(), config: useDraftConfig() };
  const { data } = useSubscription(trpc.sessions.commands.subscriptionOptions(input, { enabled }));
  return known ?? (enabled ? data : null) ?? [];
}

function withRecentFirst(matches: PathMatch[]): PathMatch[] {
  const recent = recentFiles().slice(0, MAX_RECENT);
  return [
    ...recent.map((path): PathMatch => ({ path, kind: "file", indexes: [] })),
    ...matches.filter(({ path }) => !recent.includes(path)),
  ];
}

function findCommands(offered: SlashCommand[], query: string): SlashCommand[] {
  const btw = { name: "btw", hint: t("message"), description: t("Tell the agent something without stopping it") };
  const position = ({ name }: SlashCommand): number => name.toLowerCase().indexOf(query.toLowerCase());
  const rank = (command: SlashCommand): number => (command.name === query ? -1 : position(command));
  const byName = new Map([...offered, btw].map((command) => [command.name, command]));
  return [...byName.values()].filter((command) => position(command) >= 0).sort((a, b) => rank(a) - rank(b));
}

function commandOption({ name, hint, description }: SlashCommand, insert: (text: string) => void): Option {
  return {
    key: name,
    pick: () => insert(`/${name} `),
    content: (
      <>
        <span className="shrink-0 font-medium">/{name}</span>{" "}
        {hint && <span className="max-w-1/3 truncate text-faint text-xs italic">{hint} </span>}
        <span className="min-w-0 flex-1 truncate text-right text-muted text-xs">{description}</span>
      </>
    ),
  };
}
