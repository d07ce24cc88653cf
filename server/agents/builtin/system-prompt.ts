import { AppError } from "@/lib/errors";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import type { AgentSetup } from "../types";
import { clipMiddle } from "./clip";
import { renderTemplate } from "./templates";

const INSTRUCTION_FILES = [
  "AGENTS.md",
  "AGENTS.local.md",
  "CLAUDE.md",
  "CLAUDE.local.md",
  "GEMINI.md",
  "CRUSH.md",
  ".cursorrules",
  ".github/copilot-instructions.md",
];
const MAX_INSTRUCTION_FILE_CHARS = 40_000;

type Sources = Deps<"workspaces" | "documents" | "policy">;

/** Sessions that start together share one look at their workspace. */
const surveys = new WeakMap<Runner, Promise<Record<string, string>>>();

/** Made once for an agent. Whatever changes while it runs goes into messages, where it leaves the cache intact. */
export async function buildSystemPrompt(deps: Sources, workspaceId: string, setup: AgentSetup): Promise<string> {
  const custom = setup.systemPrompt;
  if (custom?.mode === "replace" && custom.text) return custom.text;
  const runner = deps.workspaces.runner(workspaceId);
  const variables = surveys.get(runner) ?? survey(deps, workspaceId, runner).finally(() => surveys.delete(runner));
  surveys.set(runner, variables);
  return renderTemplate("main", { ...(await variables), custom_append: custom?.text ?? "" });
}

async function survey(deps: Sources, workspaceId: string, runner: Runner): Promise<Record<string, string>> {
  const [stacks, entries] = await Promise.all([deps.policy.stacks(workspaceId), runner.files.list("")]);
  const names = entries.map((entry) => entry.name);
  const date = new Date().toISOString().slice(0, 10);
  return {
    session_meta: `Working folder: ${runner.root}\nPlatform: ${process.platform}\nDate: ${date}`,
    stack_section: stacks
      .map(({ name, evidence, conventions }) => `- ${name} (${evidence.join(", ")}). ${conventions}`)
      .join("\n"),
    instructions_section: await readInstructions(deps, workspaceId, names),
  };
}

async function readInstructions({ documents }: Sources, workspaceId: string, topLevel: string[]): Promise<string> {
  const paths = INSTRUCTION_FILES.flatMap((path) => {
    const [first = "", ...rest] = path.split("/");
    return topLevel
      .filter((name) => name.toLowerCase() === first.toLowerCase())
      .map((name) => [name, ...rest].join("/"));
  });
  // By text, since one of these files is often a link to another.
  const pathByText = new Map<string, string>();
  for (const path of paths) {
    const text = await documents.readText(workspaceId, path).catch((error: unknown) => {
      if (error instanceof AppError) return "";
      throw error;
    });
    if (text.trim() && !pathByText.has(text.trim())) pathByText.set(text.trim(), path);
  }
  return [...pathByText]
    .map(([text, path]) => {
      const clipped = clipMiddle(text, MAX_INSTRUCTION_FILE_CHARS, `Read ${path} for the rest.`);
      return `<file path="${path}">\n${clipped}\n</file>`;
    })
    .join("\n\n");
}
