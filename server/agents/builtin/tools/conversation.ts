import { z } from "zod";
import { defineTool } from "./define";

export const todos = defineTool({
  name: "todos",
  description:
    "Show the person your plan for a task of three or more steps. Send the whole list each time, with one item " +
    "in progress, and update it as you finish each.",
  kind: "think",
  input: z.object({
    todos: z
      .array(z.object({ content: z.string().min(1).max(500), status: z.enum(["pending", "in_progress", "completed"]) }))
      .max(100),
  }),
  title: () => "Update the plan",
  async run({ todos: entries }, { host }) {
    host.emit({ type: "plan", entries });
    return `${entries.filter((entry) => entry.status === "completed").length} of ${entries.length} done.`;
  },
});

export const askUser = defineTool({
  name: "ask_user",
  description:
    "Ask the person for a decision that you cannot make from the code, and wait for the answer. They can always " +
    "type their own. Do not use it to ask for permission, or whether to continue.",
  kind: "other",
  input: z.object({
    questions: z
      .array(
        z.object({
          prompt: z.string().min(1).max(2_000),
          options: z.array(z.string().min(1).max(500)).max(10).default([]),
          multiple: z.boolean().default(false).describe("More than one option may be chosen"),
        }),
      )
      .min(1)
      .max(5),
  }),
  title: () => "Ask a question",
  async run({ questions }, { host }) {
    const answers = await host.ask(questions);
    if (!answers) return "Nobody answered. Decide yourself, and say what you assumed.";
    return questions.map(({ prompt }, at) => `${prompt}\n→ ${answers[at]?.join("; ") || "(no answer)"}`).join("\n\n");
  },
});

export const skill = defineTool({
  name: "skill",
  description: "Read the instructions of a skill, by its name in the skills index.",
  kind: "read",
  parallel: true,
  input: z.object({ name: z.string().min(1) }),
  title: ({ name }) => `Read the skill ${name}`,
  run: ({ name }, { prompts, workspaceId, guidance }) => prompts.readSkill(workspaceId, name, guidance),
});
