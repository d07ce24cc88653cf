import shipped from "@/config/prompts_config.json";
import { renderSections } from "@/lib/agent-types/templates";
import type { AgentSetup } from "../types";

type SideJob = keyof NonNullable<AgentSetup["sideJobs"]>["templates"];

/** The setup's own template for a side job, or else the shipped one. */
export function sideJobPrompt(setup: AgentSetup, job: SideJob, variables: Record<string, string> = {}): string {
  return renderSections(setup.sideJobs?.templates[job] ?? shipped.agents[job].sections, variables);
}
