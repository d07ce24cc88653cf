import { RequestError } from "@agentclientprotocol/sdk/unstable";
import { expect, test } from "vitest";
import { explain } from "./failures";
import { qwen } from "./profiles/qwen";

const culprit = { name: "Qwen Code", profile: qwen, usesProviderKey: false };

test.each([
  [-32000, "Authentication required", undefined, "auth", "is not signed in"],
  [401, '{"error":{"message":"{\\"error\\":{\\"message\\":\\"Expired\\"}}"}}', undefined, "auth", "in: Expired"],
  [-32603, "Internal error", { details: "401 Bad token" }, "auth", "401 Bad token"],
  [-32603, "Internal error: Slow down", { errorKind: "rate_limit" }, "rate_limit", "Slow down"],
  [429, "Try later", undefined, "rate_limit", "Try later"],
  [429, "This API key is over its quota", undefined, "rate_limit", "over its quota"],
  [-32603, "Internal error", { details: "500 Overloaded" }, "other", "failed: 500 Overloaded"],
])("error %i %s is explained", (code, message, data, kind, shown) => {
  expect(explain(new RequestError(code, message, data), culprit).failure).toMatchObject({
    kind,
    message: expect.stringContaining(shown),
  });
});

test("a bare internal error comes with the agent's own advice", () => {
  const { failure } = explain(new RequestError(-32603, "Internal error"), culprit);
  expect(failure.advice).toContain("wrong key, address or model name");
});
