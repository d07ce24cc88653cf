import { chatApi } from "./api-measures";
import { chat } from "./chat-measures";
import { ide, pageLoad, start } from "./ide-measures";
import { memorySearch } from "./memory";
import type { Run } from "./run";
import { longSession, manySessions, manyViewers } from "./session-measures";

export const MEASURES: Record<string, (run: Run) => Promise<void>> = {
  start,
  page: pageLoad,
  ide,
  chat,
  long: longSession,
  many: manySessions,
  api: chatApi,
  viewers: manyViewers,
  memory: memorySearch,
};
