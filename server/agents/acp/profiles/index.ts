import { claude } from "./claude";
import { codex } from "./codex";
import { gemini } from "./gemini";
import { opencode } from "./opencode";
import { qwen } from "./qwen";
import type { Profile } from "./types";

export const PROFILES: Profile[] = [claude, gemini, qwen, codex, opencode];

/** A command that a person configured. Steering and rewind are tried if it turns out to offer them. */
export function customProfile(id: string): Profile {
  return {
    id,
    steering: false,
    rewind: false,
    askingMode: "default",
    providers: [],
    formats: [],
    enforces: [],
    files: { read: true },
    uploads: {},
  };
}
