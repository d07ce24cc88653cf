import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { nanoid } from "nanoid";
import { applyUserPrompt, overridesSchema } from "@/lib/agent-types/overrides";
import { AppError } from "@/lib/errors";
import { KeyedQueue } from "@/lib/keyed-queue";
import { messageInputSchema, type SessionConfig } from "@/lib/session/inputs";
import type { SessionSummary } from "@/lib/session/types";
import { type Actor, authorize, type Right } from "@/server/auth/authorize";
import { digestOf } from "@/server/digest";
import type { Deps } from "@/server/services";
import { DEFAULT_AGENT_TYPE } from "@/server/sessions/recipes";
import type { Session } from "@/server/sessions/session";
import { type Activity, activityOf } from "./activity";
import { toAttachments } from "./attachments";
import { type ProgressEvent, progressOf } from "./progress";
import type { ChatReply, ChatRequest } from "./request";

interface Target {
  project_id?: string | null;
  session_id?: string | null;
}

export type AgentStatus = Partial<Activity> & { project_id: string; is_alive: boolean };

/** What scripts can do with agents. HTTP and gRPC are thin layers over it. A project is a workspace. */
export interface ChatApi {
  /** Resolves once the message is stored. */
  chat(actor: Actor, request: ChatRequest): Promise<ChatReply>;
  /** Refuses an unknown session before the first event. */
  progress(
    actor: Actor,
    sessionId: string,
    options: { after?: string; requestId?: string; signal: AbortSignal },
  ): Promise<AsyncGenerator<ProgressEvent>>;
  /** Stops the running turn. Resolves to the session's id, or null if there is no such session. */
  cancel(actor: Actor, target: Target): Promise<string | null>;
  /** Stops a project's turns and ends its agents. Resolves to the sessions that had one, or null for an unknown project. */
  stop(actor: Actor, projectId: string): Promise<string[] | null>;
  status(actor: Actor, target: Target): Promise<AgentStatus>;
  /** Every session with a live agent that the actor may see. */
  agents(actor: Actor): Promise<Activity[]>;
  /** Stops every running turn that the actor may stop. Resolves to their sessions. */
  cancelAll(actor: Actor): Promise<string[]>;
  session(actor: Actor, right: Right, sessionId: string): Promise<Session>;
}

export function createChatApi(
  deps: Deps<"config" | "workspaces" | "providers" | "uploads" | "backends" | "agentTypes" | "sessions">,
): ChatApi {
  const { workspaces, sessions, agentTypes } = deps;
  const deliveries = new KeyedQueue();

  const exists = (projectId: string): boolean => workspaces.find(projectId) !== undefined;
  const sessionsOf = (projectId: string): SessionSummary[] =>
    exists(projectId) ? sessions.list(projectId).filter(({ workspaceId }) => workspaceId === projectId) : [];
  const lastSession = (projectId: string): string | undefined =>
    sessionsOf(projectId).find(({ archived, parentId, runId }) => !archived && !parentId && !runId)?.id;

  async function session(actor: Actor, right: Right, sessionId: string): Promise<Session> {
    const found = await sessions.open(sessionId);
    authorize(actor, right, found.head.workspaceId, sessionId);
    return found;
  }

  /** The named session or the project's last, if there is one. */
  async function find(actor: Actor, right: Right, { project_id, session_id }: Target): Promise<Session | null> {
    const projectId = project_id || workspaces.home.id;
    if (!session_id) authorize(actor, right, projectId);
    const id = session_id || lastSession(projectId);
    const found = id && sessions.has(id) ? await session(actor, right, id) : null;
    if (found && project_id && found.head.workspaceId !== project_id) {
      throw new AppError("bad_request", `session_id: that session is not in the project "${project_id}".`);
    }
    return found;
  }

  async function firstConfig(actor: Actor, request: ChatRequest): Promise<SessionConfig> {
    const base: SessionConfig = { backend: await deps.backends.defaultId(actor.id), model: null, mode: "ask" };
    const recipe = agentTypes.recipe(request.agent_type || DEFAULT_AGENT_TYPE);
    return agentTypes.configFor({ ...recipe, overrides: request }, base);
  }

  /** Makes the project if it is unknown, and keeps it only if `work` succeeds. */
  async function inProject<T>(actor: Actor, projectId: string, work: () => Promise<T>): Promise<T> {
    if (exists(projectId)) return work();
    authorize(actor, "admin");
    const root = join(deps.config.dataDir, "projects", projectId);
    await mkdir(root, { recursive: true });
    await workspaces.add({ id: projectId, root });
    return work().catch(async (error: unknown) => {
      await workspaces.retract(projectId);
      throw error;
    });
  }

  async function withAgent(actor: Actor, right: Right): Promise<Session[]> {
    return (await sessions.inMemory()).filter(({ head, hasAgent }) => hasAgent && actor.can(right, head.workspaceId));
  }

  return {
    session,

    async chat(actor, request) {
      if (request.session_id && request.new_session)
        throw new AppError("bad_request", "new_session: cannot be true when session_id is given.");
      const named = request.session_id ? await find(actor, "run", request) : null;
      if (request.session_id && !named)
        throw new AppError("not_found", `session_id: there is no session "${request.session_id}".`);
      const project_id = named?.head.workspaceId ?? (request.project_id || workspaces.home.id);
      authorize(actor, "run", project_id);
      if (request.model_provider?.base_url && !actor.can("admin", null)) {
        throw new AppError("forbidden", "model_provider.base_url: only an admin can send the server to an address.");
      }
      const request_id = request.request_id || nanoid();
      const id = messageId(project_id, request_id);

      applyUserPrompt(request.user_prompt ?? null, request.prompt);

      const send = async (): Promise<ChatReply> => {
        const known = named ?? (request.new_session ? null : await find(actor, "run", { project_id }));
        const config = known ? undefined : await firstConfig(actor, request);
        const message = messageInputSchema.parse({
          id,
          text: request.prompt,
          attachments: await toAttachments(deps, project_id, request),
          visibility: request.visibility ?? undefined,
        });
        const target = known ?? (await sessions.openOrCreate({ workspaceId: project_id, sessionId: nanoid(), config }));
        const overrides = overridesSchema.strip().parse({ ...request, mode: request.mode ?? "ask" });
        await target.send({ ...message, requestId: request_id }, actor, { overrides });
        return { project_id, session_id: target.head.id, request_id };
      };
      const deliver = async (): Promise<ChatReply> => {
        const earlier = request.request_id ? await sessions.findByMessage(id) : null;
        return earlier ? { project_id, session_id: earlier, request_id } : inProject(actor, project_id, send);
      };
      return deliveries.add(id, () => {
        // Two requests for "the last session" of an empty project must end up in the same one,
        // and none may enter a project that another is still making.
        const isAlone = named || (request.new_session && exists(project_id) && !deliveries.isBusy(project_id));
        return isAlone ? deliver() : deliveries.add(project_id, deliver);
      });
    },

    async progress(actor, sessionId, { requestId, ...options }) {
      const found = await session(actor, "view", sessionId);
      const wanted = requestId && messageId(found.head.workspaceId, requestId);
      if (wanted && (await sessions.findByMessage(wanted)) !== sessionId)
        throw new AppError("not_found", `request_id: this session has no request "${requestId}".`);
      return progressOf(found, { ...options, messageId: wanted });
    },

    async cancel(actor, target) {
      const found = await find(actor, "run", target);
      await found?.stop();
      return found?.head.id ?? null;
    },

    async stop(actor, projectId) {
      authorize(actor, "run", projectId);
      if (!exists(projectId)) return null;
      const alive = (await withAgent(actor, "run")).filter(({ head }) => head.workspaceId === projectId);
      await Promise.all(alive.map((found) => found.releaseAgent()));
      return alive.map(({ head }) => head.id);
    },

    async status(actor, target) {
      const found = await find(actor, "view", target);
      const project_id = found?.head.workspaceId ?? (target.project_id || workspaces.home.id);
      return found?.hasAgent ? { ...(await activityOf(deps, found)), is_alive: true } : { project_id, is_alive: false };
    },

    agents: async (actor) => Promise.all((await withAgent(actor, "view")).map((found) => activityOf(deps, found))),

    async cancelAll(actor) {
      const busy = (await withAgent(actor, "run")).filter(({ head }) => head.phase !== "idle");
      await Promise.all(busy.map((found) => found.stop()));
      return busy.map(({ head }) => head.id);
    },
  };
}

function messageId(projectId: string, requestId: string): string {
  return digestOf(`${projectId}\n${requestId}`);
}
