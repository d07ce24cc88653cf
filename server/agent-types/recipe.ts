import type { Definition } from "@/lib/agent-types/definitions";
import type { Overrides } from "@/lib/agent-types/overrides";
import { chainOf, type Section, sectionsOf, variablesOf } from "@/lib/agent-types/templates";
import { AppError } from "@/lib/errors";
import type { AgentSetup } from "@/server/agents/types";
import type { Catalogue } from "./catalogue";

/** An agent type as it stood when a session took it up, with what the latest request changed. It may hold secrets. */
export interface Recipe extends Extras {
  agentType: string;
  definition: Definition;
  sections: Section[];
  variables: Record<string, string>;
  promptVersion: string | null;
  sideJobs: NonNullable<AgentSetup["sideJobs"]>;
  overrides: Overrides;
}

/** What the maker of a session adds to its type. */
export interface Extras {
  isSubAgent?: boolean;
  /** Follows the type's own text in the system prompt. */
  customPrompt?: string;
  /** Tools switched on for this session alone, whatever the type says. */
  grantedTools?: string[];
  /** In a team, the person whose request brought a provider's key. */
  keyOwner?: string;
}

/** `pinned` is PROMPT_VERSION, and `roll` a random number from 0 up to 1. */
export function makeRecipe(
  catalogue: Catalogue,
  agentType: string,
  choice: { pinned: string | undefined; roll: number },
): Recipe {
  const { types, templates } = catalogue;
  const definition = types[agentType];
  if (!definition)
    throw new AppError(
      "bad_request",
      `There is no agent type "${agentType}". The types are ${Object.keys(types).join(", ")}.`,
    );
  const chain = chainOf(templates, definition.prompt_template);
  const weights = new Map(
    chain.flatMap(({ versions }) => Object.entries(versions).map(([name, { weight }]) => [name, weight])),
  );
  const promptVersion = choice.pinned && weights.has(choice.pinned) ? choice.pinned : pick(weights, choice.roll);
  const { prompt_template = "compressor", system_prompt_template = "", model = null } = types.compressor ?? {};
  const extra = {
    name: "custom",
    content: system_prompt_template,
    enabled: true,
    order: 1000,
    stacks: [],
    builtin_only: false,
  };
  return {
    agentType,
    definition,
    promptVersion,
    sections: sectionsOf(templates, definition.prompt_template, promptVersion),
    variables: variablesOf(templates, definition.prompt_template),
    sideJobs: {
      templates: {
        compressor: [...sectionsOf(templates, prompt_template), extra],
        title: sectionsOf(templates, "title"),
        plan_mode: sectionsOf(templates, "plan_mode"),
      },
      compressorModel: model || null,
    },
    overrides: {},
  };
}

function pick(weights: Map<string, number>, roll: number): string | null {
  let left = roll * [...weights.values()].reduce((sum, weight) => sum + weight, 0);
  for (const [name, weight] of weights) {
    left -= weight;
    if (left < 0) return name;
  }
  return null;
}
