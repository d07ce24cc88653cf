import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { queryClient, trpc } from "@/components/api/client";
import type { ProvidersOverview } from "@/server/providers/types";

export type KindInfo = ProvidersOverview["kinds"][number];
export type ProviderInfo = ProvidersOverview["providers"][number];

export function useOverview(): UseQueryResult<ProvidersOverview, { message: string }> {
  return useQuery(trpc.providers.overview.queryOptions());
}

export function reloadProviders(): Promise<void> {
  return queryClient.invalidateQueries(trpc.providers.pathFilter());
}
