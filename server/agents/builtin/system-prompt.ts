import { AppError } from "@/lib/errors";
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

/** Made once for an agent. Whatever changes while it runs goes into messages, where it leaves the cache intact. */
export async function buildSystemPrompt(deps: Sources, workspaceId: string, setup: AgentSetup): Promise<string> {
  const custom = setup.systemPrompt;
  if (custom?.mode === "replace" && custom.text) return custom.text;
  const runner = deps.workspaces.runner(workspaceId);
  const [stacks, entries] = await Promise.all([deps.policy.stacks(workspaceId), runner.files.list("")]);
  const names = entries.map((entry) => entry.name);
  return renderTemplate("main", {
    session_meta: [
      `Working folder: ${runner.root}`,
      `Platform: ${process.platform}`,
      `Date: ${new Date().toISOString().slice(0, 10)}`,
    ].join("\n"),
    stack_section: stacks
      .map(({ name, evidence, conventions }) => `- ${name} (${evidence.join(", ")}). ${conventions}`)
      .join("\n"),
    instructions_section: await readInstructions(deps, workspaceId, names),
    custom_append: custom?.text ?? "",
  });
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
