import { boot, workspaceId } from "@/components/api/boot";
import { api, useOnline } from "@/components/api/client";

/** The server cuts our sockets when a role changes. The page was drawn for the old rights, so it loads afresh. */
export function watchRights(): (() => void) | undefined {
  if (!boot.team) return;
  return useOnline.subscribe(async (online) => {
    const rights = online && (await api.account.rights.query({ workspaceId }).catch(() => null));
    if (rights && rights.join() !== boot.rights.join()) location.reload();
  });
}
