import shipped from "@/config/prompts_config.json";
import { renderSections } from "@/lib/agent-types/templates";
import type { AgentSetup } from "../types";

type SideJob = keyof NonNullable<AgentSetup["sideJobs"]>["templates"];

export function renderTemplate(name: keyof typeof shipped.agents, variables: Record<string, string> = {}): string {
  return renderSections(shipped.agents[name].sections, variables);
}

/** The setup's own template for a side job, or else the shipped one. */
export function sideJobPrompt(setup: AgentSetup, job: SideJob, variables: Record<string, string> = {}): string {
  return setup.sideJobs ? renderSections(setup.sideJobs.templates[job], variables) : renderTemplate(job, variables);
}
