import { nanoid } from "nanoid";
import { AppError } from "@/lib/errors";
import type { Answer } from "@/lib/session/inputs";
import { limitMode } from "@/lib/session/modes";
import type { Author, Question, RequestPart } from "@/lib/session/types";
import type { PermissionRequest, PermissionResult } from "@/server/agents/types";
import type { Action, Policy } from "@/server/policy/types";
import type { SessionLog } from "./log";
import type { Recorder } from "./recorder";

const CANCELLED: PermissionResult = { allowed: false, cancelled: true, reason: "The turn was stopped." };

/** A turn's permission requests and questions. The first answer counts, and the end of the turn cancels the rest. */
export class Requests {
  readonly #open = new Map<string, { part: RequestPart; resolve(answer: Answer | null): void }>();
  #closed = false;

  constructor(
    private readonly log: SessionLog,
    private readonly recorder: Recorder,
    private readonly policy: Policy,
  ) {}

  async permission({ action, title, toolCallId, changes = [] }: PermissionRequest): Promise<PermissionResult> {
    const { workspaceId, config, modeLimit } = this.log.state.head;
    const mode = limitMode(config.mode, modeLimit);
    const verdict = await this.policy.judge(workspaceId, mode, action);
    if (this.#closed) return CANCELLED;
    if (verdict.decision === "allow") return { allowed: true };
    if (verdict.decision === "deny") {
      this.recorder.notice("warning", `Blocked: ${verdict.reason}`);
      return { allowed: false, cancelled: false, reason: verdict.reason };
    }
    const answer = await this.#ask({
      type: "permission",
      id: nanoid(10),
      toolCallId,
      title,
      reason: verdict.reason,
      always: verdict.always,
      detail: detailOf(action),
      diffs: this.recorder.diffs(changes),
      resolution: null,
    });
    if (answer?.kind === "allow_always" && verdict.always) await this.policy.remember(workspaceId, action, mode);
    if (answer === null || this.#closed) return CANCELLED;
    return answer.kind === "reject"
      ? { allowed: false, cancelled: false, reason: "The user rejected this." }
      : { allowed: true };
  }

  async questions(questions: Question[]): Promise<string[][] | null> {
    if (this.#closed) return null;
    const answer = await this.#ask({ type: "question", id: nanoid(10), questions, resolution: null });
    return answer?.kind === "reply" ? answer.answers : null;
  }

  answer(id: string, answer: Answer, by: Author): boolean {
    const request = this.#open.get(id);
    if (!request) return false;
    if (answer.kind !== "reject" && (answer.kind === "reply") !== (request.part.type === "question")) {
      throw new AppError("bad_request", `"${answer.kind}" does not answer a ${request.part.type}.`);
    }
    this.#open.delete(id);
    this.log.append({ type: "part_set", part: { ...request.part, resolution: { answer, by } } });
    request.resolve(answer);
    return true;
  }

  cancel(): void {
    this.#closed = true;
    for (const { part, resolve } of this.#open.values()) {
      this.log.append({ type: "part_set", part: { ...part, resolution: "cancelled" } });
      resolve(null);
    }
    this.#open.clear();
  }

  #ask(part: RequestPart): Promise<Answer | null> {
    this.recorder.add(part);
    return new Promise((resolve) => this.#open.set(part.id, { part, resolve }));
  }
}

function detailOf(action: Action): string {
  switch (action.type) {
    case "execute":
      return action.command;
    case "fetch":
      return action.url;
    case "tool":
      return `${action.name} ${JSON.stringify(action.input ?? {}, null, 2)}`;
    default:
      return action.paths.join("\n");
  }
}
