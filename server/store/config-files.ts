import { mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser/lib/esm/main.js";
import writeFileAtomic from "write-file-atomic";
import type { z } from "zod";
import { AppError } from "@/lib/errors";

/** Null for a missing or blank file. */
export async function readConfigText(path: string): Promise<string | null> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") return new Uint8Array();
    throw new AppError("unavailable", `${path} cannot be read (${error.code}).`);
  });
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return text.trim() ? text : null;
  } catch {
    throw new AppError("bad_request", `${path} is not UTF-8. Save it as UTF-8.`);
  }
}

/** Takes comments and trailing commas. A fault is reported with its line. */
export function parseConfig<T>(path: string, text: string, schema: z.ZodType<T>): T {
  try {
    return parseChecked(path, text, schema);
  } catch (error) {
    // The parser calls itself for each bracket, until the stack is full.
    throw error instanceof RangeError ? new AppError("bad_request", `${path} is nested too deeply.`) : error;
  }
}

function parseChecked<T>(path: string, text: string, schema: z.ZodType<T>): T {
  const refuse = (offset: number, problem: string): never => {
    throw new AppError("bad_request", `${path}, line ${text.slice(0, offset).split("\n").length}: ${problem}`);
  };
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error)
    return refuse(
      error.offset,
      printParseErrorCode(error.error)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase(),
    );
  const repeated = tree && repeatedKey(tree);
  if (repeated) return refuse(repeated.offset, `"${repeated.value}" is given twice`);
  const { data, error: invalid } = schema.safeParse(tree && getNodeValue(tree));
  const issue = invalid?.issues[0];
  if (!issue) return data as T;
  const at = [...issue.path, ...(issue.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])] as JSONPath;
  return refuse((tree && findNodeAtLocation(tree, at)?.offset) ?? 0, `${at.join(".")}: ${issue.message}`);
}

/** Reading would drop the first of two equal keys, and an edit would go to that one. */
function repeatedKey({ type, children = [] }: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of children) {
    const key = type === "object" ? child.children?.[0] : undefined;
    const repeated = key && seen.has(key.value) ? key : repeatedKey(child);
    if (repeated) return repeated;
    seen.add(key?.value);
  }
  return undefined;
}

/** Sets one value, or removes it for undefined, and keeps the comments and layout around it. */
export function editConfigText(text: string, at: JSONPath, value: unknown): string {
  return applyEdits(text, modify(text, at, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
}

export async function writeConfigText(path: string, text: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, text);
}
