import { join } from "node:path";
import { AppError } from "@/lib/errors";
import type { Deps } from "@/server/services";
import { buildPrompt } from "./build";
import { createGuidance } from "./guidance";
import { formatPreamble, visibleEntries } from "./preamble";
import type { Prompts } from "./types";

export function createPrompts(deps: Deps<"config" | "workspaces" | "documents" | "uploads">): Prompts {
  const guidance = createGuidance(deps);

  /** Agents are told the paths of the server's skills, so a workspace on a volume needs a copy. */
  async function forAgent(workspaceId: string): ReturnType<typeof guidance.list> {
    const mirrored = deps.workspaces.volumes?.mirror(workspaceId, join(deps.config.dataDir, "skills"));
    return (await Promise.all([guidance.list(workspaceId), mirrored]))[0];
  }

  return {
    guidance,

    build: (workspaceId, messages) => buildPrompt(deps, workspaceId, messages),

    async preamble(workspaceId, filter = {}) {
      return formatPreamble(await forAgent(workspaceId), filter);
    },

    async readSkill(workspaceId, name, filter = {}) {
      const skills = visibleEntries(await forAgent(workspaceId), "skill", filter);
      const skill = skills.find(({ id }) => id === name);
      if (skill) return `${skill.body}\n\n(This skill is ${skill.path}. The files it mentions are beside it.)`;
      const known = skills.map(({ id }) => id).join(", ");
      throw new AppError("not_found", `There is no skill named ${name}. ${known ? `Known: ${known}.` : "None exist."}`);
    },
  };
}
