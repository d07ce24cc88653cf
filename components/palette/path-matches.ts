import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { workspaceId } from "@/components/api/boot";
import { queryClient, trpc } from "@/components/api/client";
import type { PathMatch } from "@/server/runner/types";

const LIMIT = 30;
const MAX_QUERY_CHARS = 500;

export interface PathMatches {
  /** Those of an earlier query stay until the new ones arrive. */
  matches: PathMatch[] | undefined;
  error: { message: string } | null;
  /** Null if `matches` answers the present query. Otherwise it waits for those that do. */
  catchUp: (() => Promise<PathMatch[]>) | null;
}

/** Fuzzy search on the workspace's paths. A null query asks nothing. */
export function usePathMatches(query: string | null, folders: boolean): PathMatches {
  const input = { workspaceId, query: query?.slice(0, MAX_QUERY_CHARS) ?? "", limit: LIMIT, folders };
  const options = trpc.files.find.queryOptions(input, { gcTime: 0 });
  const { data, error, isPlaceholderData, isPending } = useQuery({
    ...options,
    enabled: query !== null,
    placeholderData: keepPreviousData,
  });
  return {
    matches: data,
    error,
    catchUp: isPending || isPlaceholderData ? () => queryClient.fetchQuery(options) : null,
  };
}
