import fc from "fast-check";
import { z } from "zod";
import { applyUserPrompt } from "@/lib/agent-types/overrides";
import { fill } from "@/lib/agent-types/templates";
import { BlockStream, mendLastBlock, parseBlocks } from "@/lib/markdown/blocks";
import { fileReference, linkTarget, splitFileReferences, workspacePath } from "@/lib/markdown/links";
import { findMentions, mentionBefore, unmarkMentions } from "@/lib/mentions";
import { parseFileQuery } from "@/lib/search/file-query";
import { splitGlobs, toRipgrepTemplate } from "@/lib/search/syntax";
import { asideText, isSlashCommand } from "@/lib/session/message";
import { findFileLinks } from "@/lib/terminal/file-links";
import { oneLine } from "@/lib/text/clip";
import { editsBetween } from "@/lib/text/edits";
import { mergeText } from "@/lib/text/merge";
import { patchLines } from "@/lib/text/patch";
import { fromText } from "@/plugins/jira/document";
import { readFrames } from "@/server/agents/acp/frames";
import { replaceText } from "@/server/agents/builtin/tools/replace-text";
import { nextOccasion } from "@/server/automation/timing";
import { decodeText } from "@/server/documents/codec";
import { explainFailure } from "@/server/git/explain";
import { cookieValues } from "@/server/incoming";
import { indexTerms, queryTerms } from "@/server/memory/terms";
import { createRedactor } from "@/server/ops/redactor";
import { parseBaseUrl, parseOptions } from "@/server/options";
import { expandWord } from "@/server/policy/shell/expand";
import { parseScript } from "@/server/policy/shell/parse";
import { prepareRequest, prepareResponse } from "@/server/previews/headers";
import { parseGuidanceFile } from "@/server/prompts/front-matter";
import { FuzzyPaths } from "@/server/runner/fuzzy-paths";
import { patternError } from "@/server/runner/ripgrep-output";
import { parseConfig } from "@/server/store/config-files";

export interface Parser {
  /** Pieces of its syntax, separated by `¦`. Inputs are made of these, so that they get past its first check. */
  syntax: string;
  /** What it must start with to be read at all. */
  lead?: string;
  /** The most that its callers let through. */
  maxChars?: number;
  /** It gives up by itself after this much processor time. */
  deadlineMs?: number;
  read(text: string): unknown;
}

const MARKDOWN = "*¦**¦_¦`¦```¦~~¦[¦](¦)¦]¦![¦> ¦- ¦1. ¦#¦|¦-|¦\\¦<¦&¦\n\n¦http://a.b¦www.¦@¦[a]: ";
const HEADER_CHARS = 16_384;

/** Everything of ours that takes text from a person, a file, a model or another program, and reads structure into it. */
export const PARSERS: Record<string, Parser> = {
  mentions: {
    syntax: '@¦@"¦"¦`¦```¦\\¦.¦:1¦界¦(',
    read: (text) => [findMentions(text), mentionBefore(text, text.length), unmarkMentions(text, () => true)],
  },
  "slash commands": {
    syntax: "/¦/btw¦:¦-",
    read: (text) => [asideText(text), isSlashCommand(text, []), oneLine(text)],
  },
  "terminal links": { syntax: "\"¦'¦file://¦%¦:1¦(1,¦, line ¦a/¦.", read: findFileLinks },
  "links in replies": {
    syntax: "http://¦file://¦%¦:1¦1¦#L1¦-¦.¦.ts¦/¦../¦?¦:",
    read: (text) => [linkTarget(text), fileReference(text), splitFileReferences(text), workspacePath(text, "/w")],
  },
  "quick open": { syntax: ":¦1¦(¦,¦)¦./¦/w/", read: (text) => parseFileQuery(text, "/w") },
  "search fields": {
    syntax: "{¦}¦,¦$¦$<¦${¦>¦\\¦1",
    maxChars: 10_000,
    read: (text) => [splitGlobs(text), toRipgrepTemplate(text)],
  },
  Markdown: { syntax: MARKDOWN, read: parseBlocks },
  "streamed Markdown": { syntax: MARKDOWN, read: (text) => mendLastBlock(new BlockStream().read(text)) },
  "front matter": {
    syntax: '---\n¦description: ¦groups: ¦enabled: ¦: ¦[¦{¦,¦- ¦&a ¦*a¦!!¦"¦|¦#¦? ¦<<: ',
    lead: "---\n",
    maxChars: 15_000,
    read: (text) => parseGuidanceFile(`${text}\n---\n`),
  },
  "configuration files": {
    syntax: '{¦}¦[¦]¦"a":¦{"a":¦"¦,¦1¦//¦/*¦\\¦"__proto__":¦null',
    read: (text) => parseConfig("a.json", text, z.record(z.string(), z.number())),
  },
  "command line": {
    syntax: "--port\t¦--base-url\t¦--host\t¦--reset=¦--team\t¦--¦-¦=¦1¦http://a¦/",
    read: (text) => parseOptions(text.split("\t").slice(0, 20), "/"),
  },
  "public address": {
    syntax: "/¦:¦@¦%¦[¦?¦..",
    lead: "http://a",
    maxChars: 4096,
    read: (text) => parseBaseUrl(text, ""),
  },
  templates: {
    syntax: "{{¦}}¦{¦constructor¦{user_prompt}¦$&",
    read: (text) => applyUserPrompt(fill(text, { a: "$&" }), "p"),
  },
  patches: { syntax: "@@ -¦1¦,¦ +¦\n+¦\n-¦\\", read: patchLines },
  "git's errors": {
    syntax: "repository '¦[rejected]¦(¦would be overwritten by¦\t¦://¦@¦fatal: ",
    read: explainFailure,
  },
  "ripgrep's errors": { syntax: "error: ¦rg: ", read: patternError },
  "ACP frames": {
    syntax: '{¦}¦[¦"jsonrpc":"2.0"¦\x1b¦\x1b[¦\x1b]¦;¦0¦m¦null',
    read: (text) =>
      new Blob([text])
        .stream()
        .pipeThrough(readFrames(() => {}))
        .pipeTo(new WritableStream()),
  },
  "shell commands": {
    syntax: "$(¦(¦)¦}¦{¦${¦`¦\"¦'¦\\¦<<a\n¦|¦&&¦;¦*¦[¦,¦if ¦$((¦>¦=",
    lead: "echo ",
    deadlineMs: 250,
    async read(text) {
      const around = { cwd: "/w", home: "/h", list: async () => ["a"] };
      for (const { words } of (await parseScript(text)).commands)
        for (const word of words) await expandWord(word, around);
    },
  },
  "text encodings": {
    syntax: "\ufeff¦\xff\xfe¦\xfe\xff¦\r¦\0¦\xc3",
    read: (text) => decodeText(Buffer.from(text, "latin1")),
  },
  "diff and merge": {
    syntax: "b\n¦a\n¦\n\n¦🙂",
    read: (text) => [editsBetween(text, `b${text.slice(3)}b`), mergeText(text, `x${text}`, text.replaceAll("a", "c"))],
  },
  "an agent's edit": {
    syntax: "b¦a\n¦\t",
    read: (text) => replaceText(text, `${text.slice(0, text.length / 2)}z`, "c", false),
  },
  "memory terms": {
    syntax: "界¦é¦\u0301¦ﷺ¦ing¦1",
    read: (content) => [
      indexTerms("w", { content, type: "fact", group_id: "" } as never),
      queryTerms(["w"], content, 32),
    ],
  },
  "secrets in the log": {
    syntax: 'sk-¦Bearer ¦://¦:¦@¦token=¦"api_key":"¦"¦\\¦-',
    read: createRedactor({ A_API_KEY: "aaaaaaaaaaaz" }).redact,
  },
  "cookies and preview headers": {
    syntax: ";¦=¦wheelhouse_¦domain=¦frame-ancestors¦//localhost:1¦/",
    maxChars: HEADER_CHARS,
    read(text) {
      prepareRequest({ cookie: text, referer: text }, "http://a", 1);
      prepareResponse({ location: text, "set-cookie": [text], "content-security-policy": text }, "http://a", 1);
      return cookieValues(text, "a");
    },
  },
  "cron expressions": {
    syntax: "* ¦* * * ¦*/¦0¦31 2 ¦-¦,¦L¦#¦?¦mon¦@daily¦:",
    maxChars: 200,
    read: (expr) => nextOccasion({ kind: "cron", expr, timezone: "UTC" }, 0),
  },
  "fuzzy paths": {
    syntax: "/¦./¦İ¦ß¦é¦界¦🙂",
    maxChars: 500,
    read(text) {
      const paths = new FuzzyPaths();
      paths.add(text);
      return paths.find(text.slice(1), 10, true);
    },
  },
  "Jira documents": { syntax: "\r\n¦\r", read: fromText },
};

export function piecesOf({ syntax }: Parser): string[] {
  return [...syntax.split("¦"), "a", " ", "\n"];
}

/** Its own syntax in any order, mixed with any other characters, broken ones included. */
export function textFor(parser: Parser): fc.Arbitrary<string> {
  const stray = fc.oneof(fc.string({ unit: "binary", maxLength: 3 }), fc.constantFrom("\0", "\r", "\u2028", "\ud83d"));
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...piecesOf(parser)), weight: 8 },
    { arbitrary: stray, weight: 1 },
  );
  return fc.array(piece, { maxLength: 30, size: "max" }).map((pieces) => (parser.lead ?? "") + pieces.join(""));
}
