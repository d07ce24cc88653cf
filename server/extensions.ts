import { EPISODE_TYPES } from "@/lib/memory";
import type { SessionHead } from "@/lib/session/types";

/** What the first message of a session is about. */
export interface Opening {
  session: SessionHead;
  message: string;
  /** The `extension_options` of its agent type. */
  options: Record<string, unknown>;
}

/** Text for an agent, unseen by people, ahead of a session's first message. */
export type Briefing = (opening: Opening) => Promise<string | null>;

export type OptionCheck = (value: unknown) => { path: PropertyKey[]; message: string }[];

/** The registries that belong to no one service. Built-in features and plugins add to them alike. */
export interface Extensions {
  episodeTypes: Set<string>;
  briefings: Set<Briefing>;
  /** By key of `extension_options`. Each says what is wrong with a value. */
  optionChecks: Map<string, OptionCheck>;
}

export function createExtensions(): Extensions {
  return { episodeTypes: new Set(EPISODE_TYPES), briefings: new Set(), optionChecks: new Map() };
}
