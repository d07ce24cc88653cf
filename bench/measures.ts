import { chatApi } from "./api-measures";
import { capacity } from "./capacity";
import { chat } from "./chat-measures";
import { longSession, loudTool } from "./history-measures";
import { ide, pageLoad, start } from "./ide-measures";
import { distantRunner } from "./latency";
import { lostText } from "./loss-measures";
import { memorySearch } from "./memory";
import type { Run } from "./run";
import { manySessions, manyViewers } from "./session-measures";
import { turns } from "./turn-measures";

/** Who a group is measured on, besides Wheelhouse as one person runs it. */
export type Company = "peers" | "team" | "large";

export interface Measures {
  measure(run: Run): Promise<void>;
  also: Company[];
  /** It takes too long for every run, and is measured only when `--only` names it. */
  optIn?: boolean;
}

export const MEASURES: Record<string, Measures> = {
  start: { measure: start, also: ["peers", "team"] },
  page: { measure: pageLoad, also: ["peers", "team"] },
  ide: { measure: ide, also: ["peers", "team", "large"] },
  chat: { measure: chat, also: ["peers", "team", "large"] },
  long: { measure: longSession, also: ["peers"] },
  many: { measure: manySessions, also: ["peers"] },
  loss: { measure: lostText, also: ["peers"] },
  output: { measure: loudTool, also: ["team"] },
  api: { measure: chatApi, also: [] },
  turns: { measure: turns, also: ["large"] },
  capacity: { measure: capacity, also: [], optIn: true },
  viewers: { measure: manyViewers, also: [] },
  memory: { measure: memorySearch, also: [] },
  latency: { measure: distantRunner, also: [], optIn: true },
};
