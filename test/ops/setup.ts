import { onTestFinished } from "vitest";
import { startModel } from "@/test/support/model";

export async function scriptedModel() {
  const model = await startModel();
  onTestFinished(() => model.stop());
  return model;
}
