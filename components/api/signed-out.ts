import { useQuery } from "@tanstack/react-query";
import { useOnline } from "./client";
import { appUrl } from "./urls";

/** Whether the sign-in or share link has ended. A refused socket looks like a dead one, and plain HTTP can tell them apart. */
export function useSignedOut(): boolean {
  const online = useOnline();
  const { data = false } = useQuery({
    queryKey: ["signed-out"],
    queryFn: async () => (await fetch(appUrl("/api/me"))).status === 401,
    enabled: !online,
    refetchInterval: 5000,
    retry: false,
  });
  return data;
}
