import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Attachment } from "@/lib/session/inputs";
import type { Turn } from "@/lib/session/types";
import type { AgentSetup, AgentUpdate } from "@/server/agents/types";
import { agentEnv, installAgents } from "@/test/agents/setup";
import { startApp, type TestApp } from "@/test/support/app";
import { openChat } from "@/test/support/chat";
import type { ModelRequest } from "@/test/support/model";
import { scriptedModel } from "@/test/support/stand-ins";
import { packageRoot, type ScratchOptions } from "@/test/support/workspace";

/** A server with the real agents, whose every provider is the scripted model. */
export async function startWithAgents(backend: string, options: ScratchOptions = {}) {
  const model = await scriptedModel();
  const app = await startApp({ git: true, ...options, env: { ...agentEnv(model, backend), ...options.env } });
  installAgents(app);
  return { model, app };
}

export function count(text: string, part: string): number {
  return text.split(part).length - 1;
}

export function noticesOf(turn: Turn): string {
  return turn.parts.map((part) => (part.type === "notice" ? part.text : "")).join("\n");
}

/** The conversation as the model received it, without the system prompt. */
export function historyOf(request: ModelRequest): string {
  return request.messages.map(({ text }) => text).join("\n");
}

export function yesNo(value: unknown): string {
  return value ? "yes" : "no";
}

/** How the two samples begin in base64. */
export const PNG_START = "iVBORw0KGgo";
export const PDF_START = "JVBERi0";

/** Uploads a picture and a PDF, with a space and Chinese in their names. */
export function uploadSamples(host): Promise<Attachment[]> {
  return Promise.all(
    Object.entries({ "图 片.png": "picture.png", "报告 一.pdf": "report.pdf" }).map(async ([name, sample]) => {
      const path = `/api/workspaces/${host.workspaceId}/uploads?name=${encodeURIComponent(name)}`;
      const body = readFileSync(join(import.meta.dirname, sample));
      return (await host.fetch(path, { method: "POST", body })).json();
    }),
  );
}

/** Starts an agent directly, so that it can be given a setup. Every request is allowed. */
export async function startAgent(app: TestApp, backend: string, setup: AgentSetup) {
  const updates: AgentUpdate[] = [];
  const asked = [];
  const chat = openChat(app);
  await chat.say("makes the session");
  const { signal } = new AbortController();
  const agent = await app.services.backends.get(backend).start({
    ...{ sessionId: chat.sessionId, workspaceId: app.workspaceId, resume: null, model: null, setup, signal },
    personId: "owner",
    host: {
      emit: (update) => void updates.push(update),
      async requestPermission({ action }) {
        asked.push(action);
        return { allowed: true };
      },
      ask: async () => null,
      checkpointed: async () => {},
    },
  });
  const say = (text: string, model: string | null = null) =>
    agent.prompt({ parts: [{ type: "text", text }], mode: "ask", model, silent: false, signal });
  return { agent, updates, asked, say };
}

/** One backend's column of the table in the manual, by row title. */
export function documented(backend: string): Record<string, string> {
  const page = readFileSync(join(packageRoot, "docs/agents.md"), "utf8");
  const section = page.split("## What each backend supports")[1]!.split("\n## ")[0]!;
  const rows = section
    .split("\n")
    .filter((line) => line.startsWith("|"))
    .map((line) => line.split("|").map((cell) => cell.trim()));
  const column = rows.find((cells) => cells[1] === "Id")!.indexOf(`\`${backend}\``);
  return Object.fromEntries(rows.map((cells) => [cells[1], cells[column]]));
}
