import { fill } from "@/lib/agent-types/templates";
import { upstreamOf } from "@/lib/automation/graph";
import type { WorkflowNode } from "@/lib/automation/schema";
import type { NodeState, Run } from "@/lib/automation/types";
import type { Attachment } from "@/lib/session/inputs";
import type { SessionHead, Turn } from "@/lib/session/types";
import { clipMiddle } from "@/lib/text/clip";
import type { Deps } from "@/server/services";
import type { Session } from "@/server/sessions/session";
import { openTurn } from "@/server/sessions/summary";

/** Small enough for a variable in a process's environment. */
const MAX_OUTPUT_CHARS = 30_000;

/** The reason for an abort after which the work is taken up again as it stands. */
export const SUSPENDED = new Error("The server is stopping.");

export type NodeDeps = Deps<"sessions" | "workspaces" | "backends" | "audit">;

export interface NodeJob<Type extends WorkflowNode["type"]> {
  run: Run;
  node: Extract<WorkflowNode, { type: Type }>;
  state: NodeState;
  signal: AbortSignal;
}

/** `interrupted` means that the server went down under it, and that it should go on. */
export interface NodeResult {
  outcome: "succeeded" | "failed" | "interrupted";
  output: string;
}

const clip = (text: string): string => clipMiddle(text, MAX_OUTPUT_CHARS, "");

function upstreamOutputs({ nodes, states }: Run, id: string): [id: string, output: string][] {
  return [...upstreamOf(nodes, id)]
    .reverse()
    .flatMap((other) => (states[other]?.output ? [[other, states[other].output]] : []));
}

/** Outputs reach a script as variables, so a model's text never becomes part of the command. */
export async function runScript(
  { workspaces, audit }: NodeDeps,
  { run, node, signal }: NodeJob<"script">,
): Promise<NodeResult> {
  const variables = [
    ["WORKFLOW_INPUT", clip(run.input)],
    ...upstreamOutputs(run, node.id).map(([id, output]) => [`OUTPUT_${id}`, output]),
  ];
  const { owner: actor, workspaceId } = run;
  const entry = { kind: "command", action: "automation.script", actor, workspaceId, target: node.command } as const;
  const id = audit.record({ ...entry, outcome: "started" });
  const deadline = AbortSignal.timeout(Math.ceil(node.timeout_minutes * 60_000));
  try {
    const { code, stdout } = await workspaces.runner(run.workspaceId).exec({
      command: "sh",
      args: ["-c", `exec 2>&1\n${node.command.replaceAll("\r\n", "\n")}`],
      env: Object.fromEntries(variables.map(([name, value = ""]) => [name, value.replaceAll("\0", "")])),
      signal: AbortSignal.any([signal, deadline]),
    });
    deadline.throwIfAborted();
    audit.record({ ...entry, id, outcome: code === 0 ? "ok" : "failed" });
    const output = clip(stdout.toString().trimEnd());
    return code === 0
      ? { outcome: "succeeded", output }
      : { outcome: "failed", output: `${output}\nThe script exited with ${code}.`.trim() };
  } catch (error) {
    audit.record({ ...entry, id, outcome: signal.aborted ? "stopped" : "failed" });
    if (!deadline.aborted) throw error;
    return { outcome: "failed", output: `The script ran past its limit of ${node.timeout_minutes} minutes.` };
  }
}

/** Every step here can be repeated after a restart: the session and the message have ids that follow from the run. */
export async function runAgent(
  { sessions, backends }: NodeDeps,
  { run, node, state, signal }: NodeJob<"agent">,
): Promise<NodeResult> {
  const sessionId = state.sessionId as string;
  const config = { backend: await backends.defaultId(), model: null, mode: node.mode, agentType: node.agent_type };
  const session = await sessions.openOrCreate({ workspaceId: run.workspaceId, sessionId, config });
  if (session.log.isDraft) {
    await session.extend({
      grantedTools: [
        node.enable_complete_node_task && "complete_node_task",
        node.enable_reject_upstream && "reject_upstream",
      ].filter((name) => name !== false),
    });
    session.log.patch({
      title: run.nodes.length > 1 ? `${run.name}: ${node.id}` : run.name,
      named: true,
      runId: run.id,
    });
  }
  const attachments: Attachment[] = [
    ...upstreamOutputs(run, node.id).map(([id, text]) => ({
      kind: "snippet" as const,
      label: `Output of ${id}`,
      text,
    })),
    ...(state.feedback
      ? [{ kind: "snippet" as const, label: "Why the work was sent back", text: state.feedback }]
      : []),
  ];
  const again = state.feedback
    ? "Your work was sent back, for the attached reason. Put it right. The task was:"
    : "Go on with this task. Some of it may be done already, and earlier steps may have changed their work:";
  const text = [state.attempt > 1 && again, fill(node.first_message, { input: run.input })]
    .filter(Boolean)
    .join("\n\n");
  const id = `${sessionId}-${state.attempt}`;
  signal.throwIfAborted();
  await session.send({ id, text, attachments, visibility: node.visibility }, run.owner);
  try {
    // A restart pauses the queue, and nobody is there to resume it.
    if (session.head.phase === "idle" && isQueued(session.head, id)) await session.sendQueuedNow(id);
    return resultOf(await turnOf(session, id, signal));
  } finally {
    if (signal.aborted && signal.reason !== SUSPENDED) await withdraw(session, id);
  }
}

const isQueued = ({ queue }: SessionHead, messageId: string): boolean => queue.some(({ id }) => id === messageId);
const carries = ({ messages }: Turn, messageId: string): boolean => messages.some(({ id }) => id === messageId);

/** Takes a message back wherever it has got to. A turn that a person began in the same session goes on. */
async function withdraw(session: Session, messageId: string): Promise<void> {
  if (isQueued(session.head, messageId)) await session.removeQueued([messageId]);
  const turn = openTurn(session.log.state);
  if (turn && carries(turn, messageId)) await session.stop();
}

async function turnOf(session: Session, messageId: string, signal: AbortSignal): Promise<Turn> {
  const isOurs = (turn: Turn): boolean => carries(turn, messageId);
  let seenRunning = false;
  for await (const { update } of session.log.watch(null, signal)) {
    if (update.type === "deleted") throw new Error("Its session was deleted.");
    const { turns, head } = session.log.stored;
    if (isQueued(head, messageId)) continue;
    const turn = turns.findLast(isOurs) ?? (await session.allTurns()).findLast(isOurs);
    if (!turn) throw new Error("Its message was removed from the queue, or its turn was undone.");
    if (!turn.outcome) seenRunning = true;
    // With the server still up, only closing the session interrupts a turn. Going on would bring a deleted one back.
    else if (seenRunning && turn.outcome.reason === "interrupted") throw new Error("Its session was deleted.");
    else return turn;
  }
  throw signal.reason;
}

function resultOf({ outcome, result, parts }: Turn): NodeResult {
  if (outcome?.reason === "stopped") return { outcome: "failed", output: "Its turn was stopped." };
  if (result)
    return {
      outcome: result.status === "success" ? "succeeded" : "failed",
      output: clip([result.summary, result.error].filter(Boolean).join("\n")),
    };
  if (outcome?.reason === "interrupted") return { outcome: "interrupted", output: "" };
  if (outcome?.reason === "failed")
    return { outcome: "failed", output: `${outcome.failure.message} ${outcome.failure.advice}` };
  if (outcome?.reason !== "completed")
    return { outcome: "failed", output: `Its turn ended early: ${outcome?.reason}.` };
  const reply = parts.findLast((part) => part.type === "text");
  return { outcome: "succeeded", output: reply?.type === "text" ? clip(reply.text) : "" };
}
