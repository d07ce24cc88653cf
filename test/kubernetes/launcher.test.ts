import { afterAll, beforeAll, describe } from "vitest";
import { canSandbox } from "@/test/runner/sandboxed";
import { type Cluster, startCluster } from "@/test/support/cluster";
import { podContract } from "./contract";
import { features } from "./features";
import { recovery } from "./recovery";

describe.runIf(canSandbox)("on Kubernetes", { timeout: 120_000 }, () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(() => cluster.stop());

  describe("the runner's contract", () => podContract(() => cluster));
  describe("features", () => features(() => cluster));
  describe("recovery", () => recovery(() => cluster));
});
