import shipped from "@/config/prompts_config.json";

export interface Section {
  name: string;
  content: string;
  enabled: boolean;
  order: number;
}

const PLACEHOLDER = /\{\{(\w+)\}\}/g;

/**
 * Joins the enabled sections in order, filling placeholders in one pass. An unknown placeholder stays as it is.
 * A section whose placeholders are all empty is left out, with its heading.
 */
export function renderSections(sections: Section[], variables: Record<string, string>): string {
  const values = new Map(Object.entries(variables));
  const isEmpty = ({ content }: Section): boolean => {
    const keys = [...content.matchAll(PLACEHOLDER)].map(([, key = ""]) => key);
    return keys.length > 0 && keys.every((key) => values.get(key) === "");
  };
  return sections
    .filter((section) => section.enabled && !isEmpty(section))
    .sort((a, b) => a.order - b.order)
    .map(({ content }) => content.replace(PLACEHOLDER, (whole, key) => values.get(key) ?? whole))
    .join("\n\n");
}

export function renderTemplate(name: keyof typeof shipped.agents, variables: Record<string, string> = {}): string {
  return renderSections(shipped.agents[name].sections, variables);
}
