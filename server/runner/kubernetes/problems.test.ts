import { expect, test } from "vitest";
import { endOf, eventProblem, waitOf } from "./problems";

const podWith = (first, main = { waiting: { reason: "PodInitializing" } }) =>
  ({ status: { initContainerStatuses: [{ state: first }], containerStatuses: [{ state: main }] } }) as never;

test("a pod is explained by the container that it has come to", () => {
  const pulling = podWith({ waiting: { reason: "ErrImagePull", message: "not found" } });
  expect(waitOf(pulling)).toEqual({ reason: "image", detail: "not found" });
  const refused = podWith({ terminated: { exitCode: 1, message: "mkdir: Permission denied" } });
  expect(endOf(refused)).toEqual({ reason: "ended", detail: "Exit code 1. mkdir: Permission denied" });
  const between = podWith({ terminated: { exitCode: 0 } });
  expect([endOf(between), waitOf(between)]).toEqual([null, null]);
});

test.each([
  ["FailedAttachVolume", { reason: "volume", detail: "why" }],
  ["FailedCreatePodSandBox", { reason: "other", detail: "why" }],
  // It stays the newest warning after a node has been found.
  ["FailedScheduling", null],
])("the event %s gives %j", (reason, problem) => {
  expect(eventProblem({ reason, message: "why" })).toEqual(problem);
});
