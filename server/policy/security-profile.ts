import { existsSync } from "node:fs";
import { z } from "zod";
import { messageOf } from "@/lib/errors";
import { MAX_PATTERN_CHARS, MAX_RULES } from "./rules";

const commandList = z
  .array(
    z
      .string()
      .max(MAX_PATTERN_CHARS)
      .regex(
        /^\s*[^\s;&|<>$`'"*][^;&|<>$`'"*]*$/,
        "must be a program and, if wanted, its first arguments, without shell syntax",
      )
      .transform((text) => text.trim().replace(/\s+/g, " ")),
  )
  .max(MAX_RULES)
  .default([]);

export const securityProfileSchema = z.strictObject({
  /** Run unasked in the accept-edits and autonomous modes. */
  custom_commands: commandList,
  denied_commands: commandList,
});
export type SecurityProfile = z.infer<typeof securityProfileSchema>;

export interface ProfileState {
  path: string;
  profile: SecurityProfile;
  /** Why the file could not be used. */
  error: string | null;
}

/** Read for every judgement, so that an edit by hand counts at once. */
export async function readProfile(path: string): Promise<ProfileState> {
  const empty = { custom_commands: [], denied_commands: [] };
  if (!existsSync(path)) return { path, profile: empty, error: null };
  const { parseConfig, readConfigText } = await import("@/server/store/config-files");
  try {
    const text = (await readConfigText(path)) ?? "{}";
    return { path, profile: parseConfig(path, text, securityProfileSchema), error: null };
  } catch (error) {
    return { path, profile: empty, error: messageOf(error) };
  }
}

export async function writeProfile(path: string, profile: SecurityProfile): Promise<void> {
  const { writeConfigText } = await import("@/server/store/config-files");
  await writeConfigText(path, `${JSON.stringify(profile, null, 2)}\n`);
}

/** The denied entry whose program matches and whose other words all appear, in order, among the arguments. */
export function findDenied({ denied_commands }: SecurityProfile, [program, ...args]: string[]): string | undefined {
  return denied_commands.find((entry) => {
    const [name, ...wanted] = entry.split(" ");
    return name === program && args.reduce((count, arg) => count + Number(arg === wanted[count]), 0) === wanted.length;
  });
}
