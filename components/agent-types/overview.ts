import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { type api, queryClient, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { confirm } from "@/components/ui/dialog";
import { reportError } from "@/components/ui/toast";

export type Overview = Awaited<ReturnType<typeof api.agentTypes.overview.query>>;
export type TypeEntry = Overview["types"][number];

export function useOverview(): UseQueryResult<Overview, { message: string }> {
  return useQuery(trpc.agentTypes.overview.queryOptions());
}

export function refreshOverview(): Promise<void> {
  return queryClient.invalidateQueries(trpc.agentTypes.overview.queryFilter());
}

/** Asks before a change that cannot be taken back, and shows its result. */
export async function confirmed(title: string, action: string, change: () => Promise<unknown>): Promise<void> {
  if (!(await confirm({ title, description: t("Sessions that have begun are not affected."), action, danger: true })))
    return;
  await change().catch(reportError);
  await refreshOverview();
}

/** What the server is told about a save under `name` of something that was called `original`, or is new. */
export function saveTarget(
  original: string | undefined,
  name: string,
): { name: string; rename?: string; create?: boolean } {
  return original === undefined ? { name: name.trim(), create: true } : { name: original, rename: name.trim() };
}
