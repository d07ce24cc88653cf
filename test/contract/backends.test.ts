import { describe, test } from "vitest";
import { wholeConversation } from "./conversation";
import { DIALECTS } from "./dialects";
import { geminiUploads } from "./gemini-uploads";
import { restrictions } from "./restrictions";
import { delegation } from "./sub-agents";

// One file, so that only one real agent runs at a time.
describe.each(Object.keys(DIALECTS))("%s", { timeout: 180_000 }, (backend) => {
  test("holds a whole conversation", () => wholeConversation(backend));
  test("keeps to its restrictions", () => restrictions(backend));
  test("hands a task to a sub-agent", () => delegation(backend));
});

test("gemini reads its uploads and leaves nothing behind, also after kill -9", geminiUploads);
