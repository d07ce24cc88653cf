import { posix } from "node:path";
import {
  type ReadTextFileRequest,
  type ReadTextFileResponse,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type WriteTextFileRequest,
} from "@agentclientprotocol/sdk/unstable";
import { AppError, messageOf } from "@/lib/errors";
import type { PermissionRequest, TextChange } from "@/server/agents/types";
import { actionOf, withShortPaths } from "./actions";
import type { Conversation } from "./conversation";
import { presetAnswer } from "./restrictions";
import { changesOf, mergeCall } from "./tool-calls";
import type { Turn } from "./turn";

const CANCELLED: RequestPermissionResponse = { outcome: { outcome: "cancelled" } };
const INTERNAL_ERROR = -32603;

/** Answers what an agent asks of us during a turn: permission, and files. */
export class ClientRequests {
  /** The text last handed out for each file, which the agent's next write is made against. */
  readonly #lastRead = new Map<string, string>();

  constructor(private readonly conversation: Conversation) {}

  async permission(turn: Turn | null, request: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    if (!turn || turn.signal.aborted) return CANCELLED;
    const { host, profile, root, mcpServers, setup } = this.conversation;
    const { toolCallId } = request.toolCall;
    if (profile.asksBeforeTelling?.(mergeCall(turn.calls.get(toolCallId), request.toolCall)))
      await turn.inputOf(toolCallId);
    const known = turn.calls.get(toolCallId);
    const call = mergeCall(known, request.toolCall);
    const action = withShortPaths(root, profile.action?.(call) ?? actionOf(call, mcpServers));
    // For an MCP tool, some agents have only its arguments as the title.
    const mcpTool = action.type === "tool" && action.name.startsWith("mcp__") ? action.name : null;
    const title = mcpTool?.split("__").slice(1).join(": ") ?? call.title.replaceAll(`${root}/`, "");
    // A request of another kind is about a side matter of the call, such as a folder that a command will enter.
    if (!known || known.kind === call.kind) turn.updateCall({ ...request.toolCall, title });

    // An agent's own "always" would stop it from asking, and the guard would no longer see such calls.
    const choose = (kind: "allow_once" | "reject_once"): RequestPermissionResponse => {
      const option = request.options.find((candidate) => candidate.kind === kind);
      if (kind === "reject_once" || !option) turn.refusedSomething = true;
      return option ? { outcome: { outcome: "selected", optionId: option.optionId } } : CANCELLED;
    };

    const questions = profile.questions?.(call);
    if (questions) {
      const answers = await host.ask(questions);
      if (!answers) return choose("reject_once");
      return Object.assign(choose("allow_once"), { answers: { ...answers.map((answer) => answer.join(", ")) } });
    }

    const preset = mcpTool === null ? null : presetAnswer(mcpTool, setup);
    if (preset !== null) return choose(preset ? "allow_once" : "reject_once");
    const changes = await Promise.all(changesOf(root, call.content).map((change) => this.#withOldText(change)));
    const result = await host.requestPermission({ toolCallId: call.id, title, action, changes });
    if (!result.allowed) return result.cancelled ? CANCELLED : choose("reject_once");
    if (action.type === "edit") await this.#prepareWrites(turn, action.paths, changesOf(root, call.content));
    return choose("allow_once");
  }

  read(turn: Turn | null, { path, line, limit }: ReadTextFileRequest): Promise<ReadTextFileResponse> {
    const { runner, documents, workspaceId } = this.conversation;
    return asRequestError(path, async () => {
      const file = await runner.files.resolve(path);
      await this.#require(turn, { toolCallId: null, title: `Read ${file}`, action: { type: "read", paths: [file] } });
      const text = await documents.readText(workspaceId, file);
      this.#lastRead.set(file, text);
      const first = Math.max((line ?? 1) - 1, 0);
      const lines = text.split(/(?<=\n)/).slice(first, limit == null ? undefined : first + limit);
      return { content: lines.join("") };
    });
  }

  async write(turn: Turn | null, { path, content }: WriteTextFileRequest): Promise<void> {
    const { runner, documents, workspaceId, profile } = this.conversation;
    if (profile.files.echoesWrites) return;
    await asRequestError(path, async () => {
      const file = await runner.files.resolve(path);
      const shown = turn?.approvedWrites.get(file);
      if (!turn?.approvedWrites.delete(file)) {
        const changes = [await this.#withOldText({ path: file, oldText: null, newText: content })];
        const action = { type: "edit" as const, paths: [file] };
        await this.#require(turn, { toolCallId: null, title: `Write ${file}`, action, changes });
      }
      // A diff may show only a fragment, which is no base for the whole file.
      const base = this.#lastRead.get(file) ?? (shown?.newText === content ? shown.oldText : null);
      await documents.writeText(workspaceId, file, content, base);
      this.#lastRead.delete(file);
    });
  }

  async #require(turn: Turn | null, request: PermissionRequest): Promise<void> {
    if (!turn || turn.signal.aborted) throw new AppError("forbidden", "No turn is running.");
    const result = await this.conversation.host.requestPermission(request);
    if (!result.allowed) throw new AppError("forbidden", result.reason);
  }

  /** Agents present the overwriting of a file as if it were new. */
  async #withOldText(change: TextChange): Promise<TextChange> {
    if (change.oldText !== null) return change;
    const { documents, workspaceId } = this.conversation;
    return { ...change, oldText: await documents.readText(workspaceId, change.path).catch(() => null) };
  }

  async #prepareWrites(turn: Turn, paths: string[], changes: TextChange[]): Promise<void> {
    const { runner, profile } = this.conversation;
    const inside = (path: string): Promise<string | null> => runner.files.resolve(path).catch(() => null);
    const changed = await Promise.all(changes.map(({ path }) => inside(path)));
    for (const file of await Promise.all(paths.map(inside))) {
      if (file === null) continue;
      turn.approvedWrites.set(file, changes[changed.indexOf(file)] ?? null);
      // If this fails, so does the agent's write, and the agent reports it.
      if (profile.files.needsFolders) await runner.files.createFolder(posix.dirname(file)).catch(() => {});
    }
  }
}

/** A plain throw would reach the model as "Internal error". */
async function asRequestError<T>(path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof AppError && error.code === "not_found") throw RequestError.resourceNotFound(path);
    throw new RequestError(INTERNAL_ERROR, messageOf(error));
  }
}
