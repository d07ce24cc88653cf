import fuzzysort from "fuzzysort";
import { useState } from "react";
import { boot } from "@/components/api/boot";
import { openFile, recentFiles, useActiveFile } from "@/components/editor/open";
import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { allCommands, runCommand } from "@/components/shell/commands";
import { Kbd } from "@/components/ui/kbd";
import { nameOf } from "@/lib/files";
import { parseFileQuery } from "@/lib/search/file-query";
import type { PathMatch } from "@/server/runner/types";
import { Matched, type Option, PathLabel } from "./option-list";
import { usePathMatches } from "./path-matches";

const MAX_RECENT = 10;

export interface Results {
  label: string;
  options: Option[];
  /** What to say in place of an empty list. */
  note: string;
  /** Null if the options answer what has been typed. Otherwise it waits for those that do. */
  catchUp: (() => Promise<Option[]>) | null;
}

/** Most recently run first. */
let recentCommands: string[] = [];

export function useResults(text: string): Results {
  // Read before the palette takes the focus, on which some commands depend.
  const [commands] = useState(allCommands);
  const activeFile = useActiveFile();
  const wantsCommands = text.startsWith(">");
  const { path, line, column } = parseFileQuery(text, boot.workspace.root);
  const { matches, error, catchUp } = usePathMatches(wantsCommands ? null : path, false);

  if (wantsCommands) {
    const options = commandOptions(commands, text.slice(1).trim());
    return { label: t("Commands"), options, note: t("No matching commands"), catchUp: null };
  }
  if (text.startsWith(":")) {
    const options =
      activeFile && line
        ? [
            {
              key: "line",
              content: t("Go to line {line}", { line }),
              pick: () => openFile(activeFile, { line, column }),
            },
          ]
        : [];
    return {
      label: t("Lines"),
      options,
      note: activeFile ? t("Type a line number") : t("Open a file first"),
      catchUp: null,
    };
  }

  const recent = recentFiles().slice(0, MAX_RECENT);
  const toOptions = (found: PathMatch[]): Option[] =>
    rankFiles(path, found, recent, activeFile).map((match) => ({
      key: match.path,
      file: match.path,
      pick: () => openFile(match.path, { line, column }),
      content: (
        <>
          <PathLabel {...match} />{" "}
          {recent.includes(match.path) && <span className="shrink-0 text-faint text-xs">{t("recent")}</span>}
        </>
      ),
    }));
  return {
    label: t("Files"),
    options: toOptions(matches ?? []),
    note: error?.message ?? (matches ? t("No matching files") : t("Looking for files…")),
    catchUp: catchUp && (path || recent.length === 0) ? () => catchUp().then(toOptions) : null,
  };
}

/** An exact name or path comes first, then recent files with the text in their names, then the server's order. */
function rankFiles(query: string, found: PathMatch[], recent: string[], activeFile: string | null): PathMatch[] {
  const matches = new Map(found.map((match) => [match.path, match]));
  const wanted = query.toLowerCase();
  // With nothing typed the open file goes last, so that Enter returns to the one before it.
  const named = recent
    .filter((path) => nameOf(path).toLowerCase().includes(wanted))
    .sort((a, b) => (query ? 0 : Number(a === activeFile) - Number(b === activeFile)));
  const paths = [...new Set([...named, ...matches.keys()])];
  const exactness = (path: string): number => (path === query ? 2 : Number(nameOf(path).toLowerCase() === wanted));
  return paths
    .sort((a, b) => exactness(b) - exactness(a))
    .map((path) => matches.get(path) ?? { path, kind: "file", indexes: [] });
}

function commandOptions(commands: Command[], query: string): Option[] {
  const age = ({ id }: Command): number => (recentCommands.includes(id) ? recentCommands.indexOf(id) : MAX_RECENT);
  const found = query
    ? fuzzysort
        .go(query, commands, { key: "title", limit: commands.length, threshold: 0 })
        .map(({ obj, indexes }) => ({ command: obj, indexes }))
    : commands
        .toSorted((a, b) => age(a) - age(b) || a.title.localeCompare(b.title))
        .map((command) => ({ command, indexes: [] }));

  return found.map(({ command, indexes }) => {
    const [keys] = [command.keys ?? []].flat();
    return {
      key: command.id,
      pick() {
        recentCommands = [...new Set([command.id, ...recentCommands])].slice(0, MAX_RECENT);
        void runCommand(command);
      },
      content: (
        <>
          <span className="min-w-0 flex-1 truncate">
            <Matched text={command.title} indexes={indexes} />
          </span>{" "}
          {keys && <Kbd keys={keys} />}
        </>
      ),
    };
  });
}
