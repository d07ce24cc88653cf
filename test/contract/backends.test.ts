import { describe, test } from "vitest";
import { wholeConversation } from "./conversation";
import { DIALECTS } from "./dialects";
import { freeModels } from "./free-models";
import { geminiUploads } from "./gemini-uploads";
import { qwenRateLimit } from "./rate-limit";
import { restrictions } from "./restrictions";
import { delegation } from "./sub-agents";

// One file, so that only one real agent runs at a time.
describe.each(Object.keys(DIALECTS))("%s", { timeout: 360_000 }, (backend) => {
  test("holds a whole conversation", () => wholeConversation(backend));
  test("keeps to its restrictions", () => restrictions(backend));
  test("hands a task to a sub-agent", () => delegation(backend));
});

test("gemini reads its uploads and leaves nothing behind, also after kill -9", geminiUploads);
test("opencode without a key uses its makers' models only when one is picked", freeModels);
test("qwen gives up on a rate limit, and says that it was one", qwenRateLimit);
