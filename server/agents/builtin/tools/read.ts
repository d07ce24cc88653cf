import { z } from "zod";
import { AppError } from "@/lib/errors";
import { sliceWhole } from "@/lib/text/clip";
import { fitPicture, isPictureName } from "@/server/uploads/pictures";
import { MAX_MEDIA_BYTES, mediaPart } from "../entries";
import { defineTool, pathSchema, permitRead } from "./define";
import type { ToolContext, ToolResult } from "./types";

const MAX_LINES = 2_000;
const MAX_LINE_CHARS = 2_000;
/** Left free for the closing note. */
const NOTE_CHARS = 200;

const range = {
  offset: z.number().int().min(0).default(1).describe("The first line, counted from 1"),
  limit: z.number().int().min(1).default(MAX_LINES).describe("How many lines"),
};

export const readFile = defineTool({
  name: "read_file",
  description:
    "Read a text file, a picture or a PDF. Each line of text comes after its number and a tab, which are not part of " +
    "the file. A long file comes in pages. You see what the person's editor shows, unsaved changes included.",
  kind: "read",
  parallel: true,
  input: z.object({ path: pathSchema, ...range }),
  title: ({ path }) => `Read ${path}`,
  async run(input, context) {
    const path = await permitRead(context, input.path);
    context.show({ locations: [{ path, line: input.offset > 1 ? input.offset : undefined }] });
    if (isPictureName(path) || /\.pdf$/i.test(path)) return readMedia(context, path);
    const text = await context.documents.readText(context.workspaceId, path);
    context.saw(path, text);
    return text === "" ? "(The file is empty.)" : page(text, input, context.maxChars);
  },
});

export const readOutput = defineTool({
  name: "read_output",
  description: "Read more of a result that was clipped, by the id given in that result.",
  kind: "read",
  parallel: true,
  input: z.object({
    id: z.string(),
    ...range,
    contains: z.string().optional().describe("Show only the lines with this text, in any case"),
  }),
  title: () => "Read earlier output",
  async run(input, context) {
    // Long lines are folded, so that every part of the output can be reached.
    const whole = await context.outputs.read(input.id);
    const folded = whole.split("\n").flatMap((line) => fold(line));
    return page(folded.join("\n"), input, context.maxChars);
  },
});

function fold(line: string): string[] {
  const width = MAX_LINE_CHARS - 1;
  const rows = Math.max(1, Math.ceil(line.length / width));
  return Array.from({ length: rows }, (_, row) => sliceWhole(line, row * width, (row + 1) * width));
}

async function readMedia({ runner }: ToolContext, path: string): Promise<ToolResult> {
  const stat = await runner.files.stat(path);
  if (stat && stat.size > MAX_MEDIA_BYTES) {
    throw new AppError("too_large", `${path} is larger than ${MAX_MEDIA_BYTES / 2 ** 20} MB.`);
  }
  const raw = await runner.files.read(path);
  const { mime, bytes } = isPictureName(path) ? await fitPicture(path, raw) : { mime: "application/pdf", bytes: raw };
  return { text: `${path} (${mime}) is attached below.`, media: [mediaPart(path, mime, bytes)] };
}

function page(text: string, wanted: { offset: number; limit: number; contains?: string }, maxChars: number): string {
  const lines = text.replace(/\n$/, "").split("\n");
  if (wanted.offset > lines.length) throw new AppError("bad_request", `There are only ${lines.length} lines.`);
  const needle = wanted.contains?.toLowerCase();
  const shown: string[] = [];
  let room = maxChars - NOTE_CHARS;
  let at = Math.max(0, wanted.offset - 1);
  for (; at < lines.length && shown.length < wanted.limit; at++) {
    const line = lines[at] ?? "";
    if (needle && !line.toLowerCase().includes(needle)) continue;
    const cut = line.length > MAX_LINE_CHARS ? `… [${line.length - MAX_LINE_CHARS} more characters]` : "";
    const row = `${at + 1}\t${sliceWhole(line, 0, MAX_LINE_CHARS)}${cut}`;
    room -= row.length + 1;
    if (room < 0) break;
    shown.push(row);
  }
  if (at < lines.length) shown.push(`[There are ${lines.length} lines. Continue with offset ${at + 1}.]`);
  return shown.join("\n") || "No line matches.";
}
