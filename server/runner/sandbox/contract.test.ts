import { describe } from "vitest";
import { runnerContract } from "@/test/runner/contract";
import { canSandbox, launchSandboxed } from "@/test/runner/sandboxed";

describe.runIf(canSandbox)("sandboxed", () => runnerContract(launchSandboxed));
