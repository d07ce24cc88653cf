import { attachmentLabel } from "@/lib/attachments";
import type { Part, Turn, UserMessage } from "@/lib/session/types";
import { sliceWhole } from "@/lib/text/clip";

/** About 50,000 tokens, which leaves room in any agent's window. */
const MAX_RECAP_CHARS = 200_000;

/** Tells an agent the turns it does not remember. `turns` come newest first, and the oldest are dropped to fit. */
export async function recap(turns: AsyncIterable<Turn> | Turn[]): Promise<string> {
  const kept: string[] = [];
  let room = MAX_RECAP_CHARS;
  for await (const turn of turns) {
    const messages = turn.messages.filter(({ visibility }) => visibility !== "silent");
    const text = [
      ...messages.map((message) => `<user>\n${messageText(message)}\n</user>`),
      `<assistant>\n${[...turn.parts.flatMap(recapPart), ...endNote(turn)].join("\n")}\n</assistant>`,
    ].join("\n");
    if (text.length > room) {
      kept.push(`(Earlier text is left out.)\n${sliceWhole(text, text.length - room)}`);
      break;
    }
    kept.push(text);
    room -= text.length;
  }
  return [
    "<conversation_so_far>",
    "These turns of this conversation are not in your memory. Their actions have already been taken. The new message follows them.",
    ...kept.reverse(),
    "</conversation_so_far>",
  ].join("\n");
}

function recapPart(part: Part): string[] {
  switch (part.type) {
    case "text":
      return [part.text];
    case "aside":
      return [`[The user added: ${part.message.text}]`];
    case "tool": {
      const results = [part.output?.text ?? "", ...part.diffs.map(({ path, patch }) => `${path}\n${patch.text}`)];
      return [`[Tool, ${part.status}: ${part.title}]`, ...results.filter(Boolean)];
    }
    case "question":
      return part.resolution && part.resolution !== "cancelled" && part.resolution.answer.kind === "reply"
        ? part.resolution.answer.answers.map(
            (answer, at) => `[Asked: ${part.questions[at]?.prompt} Answer: ${answer.join(", ")}]`,
          )
        : [];
    default:
      return [];
  }
}

function endNote({ outcome }: Turn): string[] {
  return !outcome || outcome.reason === "completed" ? [] : [`[This turn ended early: ${outcome.reason}.]`];
}

function messageText({ text, attachments }: UserMessage): string {
  return [
    text,
    ...attachments.map((attachment) => {
      const line = `[Attached: ${attachmentLabel(attachment)}]`;
      return attachment.kind === "snippet" ? `${line}\n${fenced(attachment.text)}` : line;
    }),
  ].join("\n\n");
}

/** The conversation as people see it. */
export function toMarkdown(title: string, turns: Turn[]): string {
  const blocks = turns.flatMap((turn) => [
    ...turn.messages
      .filter(({ visibility }) => visibility === "visible")
      .flatMap((message) => [`## ${message.author.name}`, messageText(message)]),
    `## Agent (${turn.config.backend})`,
    ...turn.parts.flatMap(markdownPart),
    ...(turn.outcome?.reason === "failed" ? [`> ${turn.outcome.failure.message}`] : endNote(turn)),
  ]);
  return `${[`# ${title}`, ...blocks].join("\n\n")}\n`;
}

function markdownPart(part: Part): string[] {
  if (part.type === "notice") return [`> ${part.text}`];
  if (part.type !== "tool") return recapPart(part);
  return [
    `**${part.title.replace(/\s+/g, " ")}** (${part.status})`,
    ...(part.output?.text ? [fenced(part.output.text)] : []),
    ...part.diffs.map(({ path, patch }) => fenced(`--- ${path}\n+++ ${path}\n${patch.text}`, "diff")),
  ];
}

function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
