import { dayOf } from "@/lib/days";
import { AppError } from "@/lib/errors";
import { clipMiddle } from "@/lib/text/clip";
import type { Runner } from "@/server/runner/types";
import type { Deps } from "@/server/services";
import type { Surroundings } from "./effective";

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

export type Survey = Pick<Surroundings, "stacks" | "variables">;

/** Sessions that start together share one look at their workspace. */
const surveys = new WeakMap<Runner, Promise<Survey>>();

/** What a system prompt can say of a workspace. Taken once for an agent, so that the provider's cache stays valid. */
export function surveyWorkspace(deps: Sources, workspaceId: string): Promise<Survey> {
  const runner = deps.workspaces.runner(workspaceId);
  const running = surveys.get(runner) ?? survey(deps, workspaceId, runner).finally(() => surveys.delete(runner));
  surveys.set(runner, running);
  return running;
}

async function survey(deps: Sources, workspaceId: string, runner: Runner): Promise<Survey> {
  const [stacks, entries] = await Promise.all([deps.policy.stacks(workspaceId), runner.files.list("")]);
  const names = entries.map((entry) => entry.name);
  const date = dayOf(Date.now());
  return {
    stacks: stacks.map(({ name }) => name),
    variables: {
      session_meta: `Working folder: ${runner.root}\nPlatform: ${process.platform}\nDate: ${date}`,
      stack_section: stacks
        .map(({ name, evidence, conventions }) => `- ${name} (${evidence.join(", ")}). ${conventions}`)
        .join("\n"),
      instructions_section: await readInstructions(deps, workspaceId, names),
    },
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
