import { customAlphabet } from "nanoid";
import type { Definition } from "@/lib/agent-types/definitions";
import type { Overrides } from "@/lib/agent-types/overrides";
import { AppError } from "@/lib/errors";
import type { SessionHead } from "@/lib/session/types";
import type { Deps } from "@/server/services";
import { asTitle } from "@/server/sessions/summary";
import type { Setting } from "@/server/store/settings";
import type { Folders } from "./folders";
import type { SubAgentSettings } from "./settings";
import type { Trees } from "./tree";

/** Models copy these ids, so they have no letters that look alike. */
const shortId = customAlphabet("abcdefghijkmnpqrstuvwxyz23456789", 12);

export interface Parts extends Deps<"sessions" | "agentTypes"> {
  trees: Trees;
  folders: Folders;
  settings: Setting<SubAgentSettings>;
}

export function availableTypes({ agentTypes }: Deps<"agentTypes">): [string, Definition][] {
  return Object.entries(agentTypes.catalogue().types).filter(([, type]) => type.available_for_sub_session);
}

export function folderFor(
  { copy_main_workspace: copy }: Definition,
  settings: SubAgentSettings,
): SubAgentSettings["workspace"] {
  return typeof copy === "boolean" ? (copy ? "copy" : "empty") : settings.workspace;
}

/** Resolves once the sub-agent has its task. It works on in the background. */
export function startSubAgent(
  parts: Parts,
  parentId: string,
  { task, customPrompt, agentType }: { task: string; customPrompt?: string; agentType: string },
  signal: AbortSignal,
): Promise<SessionHead> {
  const { sessions, agentTypes, trees, folders, settings } = parts;
  return trees.inOrder(parentId, async (parent) => {
    const checkWanted = (): void => {
      signal.throwIfAborted();
      if (parent.head.phase !== "running") throw new AppError("conflict", "A sub-agent is started during a turn.");
    };
    checkWanted();
    if (parent.head.parentId) throw new AppError("forbidden", "A sub-agent cannot start sub-agents.");
    const names = availableTypes(parts).map(([name]) => name);
    if (!names.includes(agentType))
      throw new AppError(
        "bad_request",
        `"${agentType}" is not a type for sub-agents. Choose from: ${names.join(", ")}.`,
      );
    trees.checkRoom(parentId);
    trees.checkAllowance(parent);

    const recipe = agentTypes.recipe(agentType);
    const overrides = inherited(await parent.overrides(), recipe.definition, parent.head.config.backend);
    const config = agentTypes.configFor({ ...recipe, isSubAgent: true, overrides }, parent.head.config);
    const kind = folderFor(recipe.definition, settings.get());
    const ownFolder = kind === "share" ? undefined : kind;
    const workspaceId = ownFolder ? await folders.make(ownFolder, parent.head.workspaceId) : parent.head.workspaceId;
    try {
      const child = await sessions.openOrCreate({ workspaceId, sessionId: `sub-${shortId()}`, config });
      await child.extend({ isSubAgent: true, customPrompt, keyOwner: await parent.keyOwner() }, overrides);
      checkWanted();
      const { mode } = parent.head.config;
      const title = asTitle(task);
      child.log.patch({
        parentId,
        ownFolder,
        title,
        named: true,
        modeLimit: mode,
        config: { ...child.head.config, mode },
      });
      await trees.deliver(parent, parent.head, child, `Task from your parent agent, session ${parentId}:\n${task}`);
      return child.head;
    } catch (error) {
      if (ownFolder) await folders.discard(workspaceId);
      throw error;
    }
  });
}

/** A script's provider, program and MCP servers pass down, unless the type chooses otherwise. Its prompts do not. */
function inherited({ model_provider, agent_config }: Overrides, type: Definition, backend: string): Overrides {
  const sameBackend = (type.backend ?? backend) === backend;
  return {
    model_provider: sameBackend && !type.model ? model_provider : undefined,
    agent_config: agent_config && {
      ...agent_config,
      agent_server: sameBackend ? agent_config.agent_server : undefined,
    },
  };
}
