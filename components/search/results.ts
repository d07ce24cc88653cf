import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import type { FileMatches, Match } from "@/lib/search/matches";
import { type SearchForm, useSearchForm } from "./form";

/** One or two letters match nearly everything, and are mostly the start of a longer word. */
const SHORT_PATTERN_CHARS = 2;
const SHORT_PATTERN_DELAY_MS = 200;
const REDRAW_MS = 100;

interface Results {
  /** Sorted by path. While searching they may still be the previous search's. */
  files: FileMatches[];
  status: "idle" | "searching" | "done";
  truncated: boolean;
  error: string | null;
  collapsed: ReadonlySet<string>;
}

const NO_RESULTS: Results = { files: [], status: "idle", truncated: false, error: null, collapsed: new Set() };

export const useResults = create<Results>(() => NO_RESULTS);

/** The files and matches that the person has put aside. They stay aside for as long as the same text is sought. */
const dismissed = new Set<string>();
let cancelSearch = (): void => {};

export function matchKey(path: string, { line, start }: Match): string {
  return `${path}\0${line}:${start}`;
}

export function countMatches(files: FileMatches[]): number {
  return files.reduce((sum, { matches }) => sum + matches.length, 0);
}

/** Takes a file, or some of its matches, out of the results, and so out of a replace. */
export function dismiss(path: string, matches?: Match[]): void {
  for (const key of matches?.map((match) => matchKey(path, match)) ?? [path]) dismissed.add(key);
  useResults.setState(({ files }) => ({ files: withoutDismissed(files) }));
}

export function setCollapsed(paths: string[], collapse: boolean): void {
  const collapsed = new Set(useResults.getState().collapsed);
  for (const path of paths) collapsed[collapse ? "add" : "delete"](path);
  useResults.setState({ collapsed });
}

/** Starts afresh, and shows matches as they come. */
export function search(): void {
  dismissed.clear();
  useResults.setState({ collapsed: new Set() });
  run(true);
}

/** Repeats the search, and changes the list only once it is complete. */
export function refresh(): void {
  run(false);
}

function run(streaming: boolean): void {
  cancelSearch();
  const { replacing, replacement, filtering: _, ...query } = useSearchForm.getState();
  if (!query.pattern) {
    useResults.setState(NO_RESULTS);
    return;
  }
  useResults.setState({ status: "searching", error: null });

  const found = new Map<string, Match[]>();
  let redraw: ReturnType<typeof setTimeout> | undefined;
  const show = (rest?: Partial<Results>): void => {
    clearTimeout(redraw);
    redraw = undefined;
    const files = [...found].sort(([a], [b]) => (a < b ? -1 : 1)).map(([path, matches]) => ({ path, matches }));
    useResults.setState({ files: withoutDismissed(files), ...rest });
  };

  const subscription = api.search.find.subscribe(
    { workspaceId, ...query, replacement: replacing ? replacement : undefined },
    {
      // After a reconnect the search starts over.
      onStarted: () => found.clear(),
      onData(update) {
        if (update.type === "done") return show({ status: "done", truncated: update.truncated });
        const first = found.size === 0;
        for (const { path, matches } of update.files) found.set(path, found.get(path)?.concat(matches) ?? matches);
        if (streaming && first) show();
        else if (streaming) redraw ??= setTimeout(show, REDRAW_MS);
      },
      onError({ message }) {
        found.clear();
        show({ status: "done", truncated: false, error: message });
      },
    },
  );
  cancelSearch = () => {
    subscription.unsubscribe();
    clearTimeout(redraw);
  };
}

function withoutDismissed(files: FileMatches[]): FileMatches[] {
  if (dismissed.size === 0) return files;
  return files
    .map(({ path, matches }) => ({ path, matches: matches.filter((match) => !dismissed.has(matchKey(path, match))) }))
    .filter(({ path, matches }) => matches.length > 0 && !dismissed.has(path));
}

function onFormChange(form: SearchForm, before: SearchForm): void {
  const changed = (...fields: (keyof SearchForm)[]): boolean => fields.some((field) => form[field] !== before[field]);
  if (changed("pattern") && form.pattern && form.pattern.length <= SHORT_PATTERN_CHARS) {
    cancelSearch();
    dismissed.clear();
    useResults.setState({ status: "searching" });
    const timer = setTimeout(search, SHORT_PATTERN_DELAY_MS);
    cancelSearch = () => clearTimeout(timer);
  } else if (changed("pattern", "regex", "caseSensitive", "wholeWord")) {
    search();
  } else if (changed("include", "exclude", "replacing", "replacement")) {
    refresh();
  }
}

useSearchForm.subscribe(onFormChange);
// The form may have been filled in before this module was loaded.
search();
