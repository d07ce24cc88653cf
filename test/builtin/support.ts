import { onTestFinished } from "vitest";
import type { SessionConfig } from "@/lib/session/inputs";
import type { Turn } from "@/lib/session/types";
import type { AgentSetup } from "@/server/agents/types";
import { scriptedModel } from "@/test/support/stand-ins";
import { startApp } from "../support/app";
import { openChat } from "../support/chat";
import type { ModelRequest, Reply } from "../support/model";
import type { ScratchOptions } from "../support/workspace";

export const call = (name: string, input: unknown = {}) => ({ name, input });

/** The server with a scripted model, and one session of the built-in agent. */
export async function setUp({
  mode = "autonomous",
  ...options
}: ScratchOptions & Partial<Pick<SessionConfig, "mode">> = {}) {
  const model = await scriptedModel();
  const app = await startApp({ ...options, env: { ...model.env, ...options.env } });
  const chat = openChat(app, { mode });
  let count = 0;

  /** Scripts a turn with one round of calls, and starts it. `results` are what the model got back. */
  async function begin(...tools: NonNullable<Reply["tools"]>) {
    const text = `round ${++count}.`;
    model.reply(text, { tools }, "Done");
    const id = await chat.send(text);
    return async () => {
      const turn = await chat.ended(id);
      return { turn, results: model.requests(text).at(-1).toolResults };
    };
  }

  const run = async (...tools: NonNullable<Reply["tools"]>) => (await (await begin(...tools))()).results;

  /** An agent outside any session's control, with a setup of its own. Everything it asks for is allowed. */
  async function agentWith(setup: AgentSetup, modelId: string | null = null) {
    if (!chat.state) await chat.say("open the session");
    const { signal } = new AbortController();
    const agent = await app.services.backends.get("builtin").start({
      sessionId: chat.sessionId,
      workspaceId: app.workspaceId,
      personId: "owner",
      resume: null,
      model: modelId,
      setup,
      signal,
      host: {
        emit() {},
        requestPermission: async () => ({ allowed: true }),
        ask: async () => null,
        async checkpointed() {},
      },
    });
    onTestFinished(() => agent.close());
    return (text: string) =>
      agent.prompt({ parts: [{ type: "text", text }], mode, model: modelId, silent: false, titleFrom: null, signal });
  }

  return { model, app, chat, begin, run, agentWith };
}

export const noticesOf = (turn: Turn) => turn.parts.flatMap((part) => (part.type === "notice" ? [part.text] : []));
export const cardsOf = (turn: Turn) => turn.parts.filter((part) => part.type === "tool");
export const isSummaryRequest = (request: ModelRequest) => request.system.startsWith("You summarize");
