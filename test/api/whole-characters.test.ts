import { expect, test } from "vitest";
import type { GuidanceEntry } from "@/lib/guidance";
import { reduce } from "@/lib/session/reducer";
import type { SessionState } from "@/lib/session/types";
import { formatPreamble } from "@/server/prompts/preamble";
import { newHead } from "@/server/sessions/summary";
import { recap } from "@/server/sessions/transcript";
import { reportOn } from "@/server/sub-sessions/reports";

/** Providers refuse a request that holds one. */
const HALF_A_PAIR = /\p{Surrogate}/u;

function afterReply(text: string): SessionState {
  const empty = { seq: 0, head: newHead("s", "w", { backend: "builtin", model: null, mode: "ask" }), turns: [] };
  const started = reduce(empty, { type: "turn_started", id: "t", messages: [], at: 0 });
  const replied = reduce(started, { type: "text_appended", partType: "text", partId: "p", text });
  return reduce(replied, { type: "turn_ended", outcome: { reason: "completed" }, context: null, changes: null, at: 1 });
}

function skill(description: string): GuidanceEntry {
  const file = { id: "s", source: "server", path: "/s", problem: null } as const;
  return { ...file, kind: "skill", description, groupIds: [], enabled: true, body: "" };
}

test.each<[string, (text: string) => Promise<string> | string | null]>([
  ["a recap", (text) => recap(afterReply(text).turns)],
  ["a sub-agent's report", (text) => reportOn(afterReply(text), "/")],
  ["the index of skills", (text) => formatPreamble([skill(text)], {})],
])("%s is cut between characters", async (_, write) => {
  for (const pad of ["", "a"]) {
    const text = pad + "🙂".repeat(150_000) + pad;
    const written = String(await write(text));
    expect(written.length).toBeLessThan(text.length);
    expect(written).toContain("🙂");
    expect(HALF_A_PAIR.test(written)).toBe(false);
  }
});
