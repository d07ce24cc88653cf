import type { Boot } from "@/lib/boot";
import type { Right } from "@/lib/team";

export const boot: Boot = JSON.parse(document.getElementById("boot")?.textContent ?? "");

/** A page shows one workspace. Switching to another loads a new page. */
export const workspaceId: string = boot.workspace.id;

/** Names what this browser keeps for a person here, so that the next one to sign in neither sees nor sends it. */
export const storageScope: string = boot.team ? `${boot.me.id}.${workspaceId}` : workspaceId;

export function can(right: Right): boolean {
  return boot.rights.includes(right);
}
