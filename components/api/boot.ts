import type { Boot } from "@/lib/boot";
import type { Right } from "@/lib/team";

export const boot: Boot = JSON.parse(document.getElementById("boot")?.textContent ?? "");

/** A page shows one workspace. Switching to another loads a new page. */
export const workspaceId: string = boot.workspace.id;

export function can(right: Right): boolean {
  return boot.rights.includes(right);
}
