import type { GuidanceEntry, GuidanceKind } from "@/lib/guidance";
import { sliceWhole } from "@/lib/text/clip";
import type { GroupFilter } from "./types";

const MAX_INDEXED_DESCRIPTION_CHARS = 1024;

/** The entries of one kind that an agent gets. */
export function visibleEntries(entries: GuidanceEntry[], kind: GuidanceKind, filter: GroupFilter): GuidanceEntry[] {
  const groups = kind === "rule" ? filter.ruleGroupIds : filter.skillGroupIds;
  const inGroups = ({ groupIds }: GuidanceEntry): boolean =>
    !groups || (groupIds.length > 0 ? groupIds : ["default"]).some((id) => groups.includes(id));
  return entries.filter((entry) => entry.kind === kind && entry.enabled && !entry.problem && inGroups(entry));
}

export function formatPreamble(entries: GuidanceEntry[], filter: GroupFilter): string | null {
  const rules = visibleEntries(entries, "rule", filter).filter((rule) => rule.body);
  const skills = visibleEntries(entries, "skill", filter);
  const sections: string[] = [];
  if (rules.length > 0) {
    const text = rules.map(({ id, body }) => `## ${id}\n\n${body}`).join("\n\n");
    sections.push(`<rules>\nFollow these rules for the whole conversation.\n\n${text}\n</rules>`);
  }
  if (skills.length > 0) {
    const lead =
      "Each skill holds instructions for one kind of task. When a task matches one, read it before you start.";
    sections.push(`<skills>\n${lead}\n\n${skills.map(indexLine).join("\n")}\n</skills>`);
  }
  return sections.join("\n\n") || null;
}

function indexLine({ id, description, path }: GuidanceEntry): string {
  const summary = sliceWhole(description.replace(/\s+/g, " "), 0, MAX_INDEXED_DESCRIPTION_CHARS);
  return `- ${id} (${path})${summary && `: ${summary}`}`;
}
