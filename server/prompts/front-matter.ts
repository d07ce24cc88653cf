import { type Document, parseDocument, stringify } from "yaml";
import { z } from "zod";
import { AppError, describeIssues, messageOf } from "@/lib/errors";
import type { GuidanceFields } from "@/lib/guidance";

/** YAML is slow to parse, and it holds up the server meanwhile. */
const MAX_HEADER_CHARS = 16_000;
const FRONT_MATTER = /^---[ \t]*\n((?:[^\n]*\n)*?)---[ \t]*(?:\n|$)/;
/** `description: Use when: …` is not YAML, but is common in skills written by hand. */
const BARE_DESCRIPTION = /^description:[ \t]+([^"'|>\s].*: .*)$/m;
const QUIET = { logLevel: "error" } as const;

const label = z.union([z.string(), z.number()]).transform((value) => String(value).trim());
const headerSchema = z.looseObject({
  description: label.nullish(),
  groups: z.union([z.array(label), label.transform((groups) => groups.split(/\s*,\s*/))]).nullish(),
  enabled: z.boolean().nullish(),
});

export interface GuidanceFile {
  fields: GuidanceFields;
  /** The whole front matter, with the keys that only other tools know. */
  header: Record<string, unknown>;
}

/** Takes text with LF endings and no BOM. */
export function parseGuidanceFile(text: string): GuidanceFile {
  const match = FRONT_MATTER.exec(text);
  const header = match?.[1] ? parseHeader(match[1]) : {};
  const fields = {
    description: header.description ?? "",
    groupIds: header.groups?.filter(Boolean) ?? [],
    enabled: header.enabled ?? true,
    body: text.slice(match?.[0].length).trim(),
  };
  return { fields, header };
}

function parseHeader(source: string): z.infer<typeof headerSchema> {
  if (source.length > MAX_HEADER_CHARS) throw invalid("it is longer than 16,000 characters");
  let document = parseDocument(source, QUIET);
  if (document.errors.length > 0) {
    const quoted = source.replace(BARE_DESCRIPTION, (_, value: string) => `description: ${JSON.stringify(value)}`);
    document = parseDocument(quoted, QUIET);
  }
  const [error] = document.errors;
  if (error) throw invalid(error.message.split(/:?\n/)[0]);
  const header = headerSchema.safeParse(contentOf(document) ?? {});
  if (!header.success) throw invalid(describeIssues(header.error));
  return header.data;
}

/** An alias without its anchor, or too many aliases, shows only at this step. */
function contentOf(document: Document): unknown {
  try {
    return document.toJS();
  } catch (error) {
    throw invalid(messageOf(error));
  }
}

function invalid(reason: string | undefined): AppError {
  return new AppError("bad_request", `Its front matter is not valid: ${reason}.`);
}

export function formatGuidanceFile({ fields, header }: GuidanceFile): string {
  const merged = {
    ...header,
    description: fields.description || undefined,
    groups: fields.groupIds.length > 0 ? fields.groupIds : undefined,
    enabled: fields.enabled ? undefined : false,
  };
  const hasKeys = Object.values(merged).some((value) => value !== undefined);
  // The markers are written even with no keys, or a body that starts with `---` would be read as front matter.
  return `---\n${hasKeys ? stringify(merged, { lineWidth: 0 }) : ""}---\n\n${fields.body.trim()}\n`;
}
