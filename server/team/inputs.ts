import { z } from "zod";
import { MAX_NAME_CHARS, MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS } from "@/lib/team";

export const emailSchema = z.string().trim().toLowerCase().max(254).pipe(z.email("is not an email address"));

export const nameSchema = z
  .string()
  .overwrite((name) => name.replace(/\s+/g, " ").trim())
  .min(1, "must not be empty")
  .max(MAX_NAME_CHARS);

export const passwordSchema = z
  .string()
  .min(MIN_PASSWORD_CHARS, `needs at least ${MIN_PASSWORD_CHARS} characters`)
  .max(MAX_PASSWORD_CHARS, `holds at most ${MAX_PASSWORD_CHARS} characters`);
