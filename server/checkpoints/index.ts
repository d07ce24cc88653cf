import { pending } from "@/server/pending";
import type { Deps } from "@/server/services";
import type { Checkpoints } from "./types";

export function createCheckpoints(_deps: Deps<"config">): Checkpoints {
  return pending<Checkpoints>("checkpoints", {
    warm: () => {},
    begin: async () => {},
    end: async () => ({ files: [], total: 0, gap: null }),
    previewUndo: async () => ({ files: [], warnings: [] }),
    undo: async () => {},
    redo: async () => [],
    forgetSession: async () => {},
    noteOutsideChange: () => {},
  });
}
