import { useSubscription } from "@trpc/tanstack-react-query";
import { trpc } from "@/components/api/client";
import type { HostedAgents } from "@/server/agents/acp";

export type Overview = Awaited<ReturnType<HostedAgents["overview"]>>;

/** The hosted agents and their settings, live. */
export function useOverview(): { data: Overview | undefined; error: { message: string } | null } {
  return useSubscription(trpc.hostedAgents.overview.subscriptionOptions());
}
