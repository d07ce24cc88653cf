import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import shippedStacks from "@/config/stacks.json";
import { AppError } from "@/lib/errors";
import type { Mode } from "@/lib/session/inputs";
import { SANDBOX_HOME } from "@/server/runner/sandbox/system";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import { DECISIONS, explain, type Finding } from "./findings";
import { Places, realLocation } from "./places";
import { covers, describeRule, MAX_RULES, type Rule, ruleSchema, sameRule, startsWithWords } from "./rules";
import { findDenied, readProfile, type SecurityProfile, writeProfile } from "./security-profile";
import { detectStacks, type StackDetector } from "./stacks";
import type { Action, Policy } from "./types";
import type { Validator } from "./validators/types";

const grantsSchema = z.object({ rules: z.array(ruleSchema), stacks: z.array(z.string()) });
type Grants = z.infer<typeof grantsSchema>;

/** More than this in one "Always allow" is no longer something a person reads before agreeing. */
const MAX_OFFERED_RULES = 5;

export function createPolicy({ config, settings, workspaces }: Deps<"config" | "settings" | "workspaces">): Policy {
  const profilePath = join(config.dataDir, "security.json");
  const addedValidators: Validator[] = [];
  const detectors: StackDetector[] = [...shippedStacks];

  /** A worktree shares what was granted to the workspace it came from. */
  function grantsOf(workspaceId: string): Setting<Grants> {
    const { id, parentId } = workspaces.get(workspaceId);
    return settings.define(`policy.${parentId ?? id}`, grantsSchema, { rules: [], stacks: [] });
  }

  async function addRules(workspaceId: string, added: Rule[]): Promise<void> {
    const grants = grantsOf(workspaceId);
    const rules = [...grants.get().rules.filter((rule) => !added.some((other) => sameRule(rule, other))), ...added];
    if (rules.length > MAX_RULES)
      throw new AppError("too_large", "A workspace holds at most 1,000 rules. Remove some first.");
    await grants.set({ ...grants.get(), rules });
  }

  async function inspect(workspaceId: string, action: Action, profile: SecurityProfile): Promise<Finding[]> {
    const { inspectAction, shippedValidators } = await import("./actions");
    const [home, dataDir] = await Promise.all([
      config.team ? SANDBOX_HOME : realLocation(config.env.HOME ?? homedir()),
      realLocation(config.dataDir),
    ]);
    return inspectAction(action, {
      places: new Places(workspaces.runner(workspaceId), home, dataDir),
      validators: (program) =>
        [...shippedValidators, ...addedValidators].filter(({ programs }) => programs.includes(program)),
      isTool: (program) => detectors.some(({ commands }) => commands.includes(program)),
      forbidden: (words) => findDenied(profile, words),
    });
  }

  /** The findings that forbid the action, and those that a person has yet to agree to. */
  async function weigh(workspaceId: string, mode: Mode, action: Action): Promise<Record<"denied" | "open", Finding[]>> {
    const { profile, error } = await readProfile(profilePath);
    const findings = await inspect(workspaceId, action, profile);
    if (error && action.type === "execute") {
      findings.push({
        level: "peek",
        reason: "The security profile cannot be read, so every command asks until it is repaired.",
      });
    }
    const { rules, stacks } = grantsOf(workspaceId).get();
    const trustsTools = mode === "accept_edits" || mode === "autonomous";
    const tools = detectors.filter(({ name }) => stacks.includes(name)).flatMap(({ commands }) => commands);
    const isGranted = ({ level, subject, program }: Finding): boolean => {
      if (!subject) return false;
      if (level === "risky") return rules.some((rule) => sameRule(rule, subject));
      if (rules.some((rule) => covers(rule, subject))) return true;
      if (!trustsTools || subject.type !== "command") return false;
      if (level === "run" && program && tools.includes(program)) return true;
      return profile.custom_commands.some((words) => startsWithWords(subject.pattern, words));
    };
    return {
      denied: findings.filter(({ level }) => DECISIONS[level][mode] === "deny"),
      open: findings.filter((finding) => DECISIONS[finding.level][mode] === "ask" && !isGranted(finding)),
    };
  }

  return {
    async judge(workspaceId, mode, action) {
      const { denied, open } = await weigh(workspaceId, mode, action);
      const forbidden = denied.filter(({ level }) => level === "deny");
      if (forbidden.length > 0) return { decision: "deny", reason: explain(forbidden) };
      if (denied.length > 0) return { decision: "deny", reason: `Plan mode changes nothing. ${explain(denied)}` };
      if (open.length === 0) return { decision: "allow" };
      return { decision: "ask", reason: explain(open), always: offersOf(open).map(describeRule).join(", ") || null };
    },
    async remember(workspaceId, action, mode = "ask") {
      const { denied, open } = await weigh(workspaceId, mode, action);
      if (denied.length === 0) await addRules(workspaceId, offersOf(open));
    },
    async stacks(workspaceId) {
      const approved = grantsOf(workspaceId).get().stacks;
      const found = await detectStacks(workspaces.runner(workspaceId), detectors);
      return found.map(({ name, evidence, conventions, commands }) => ({
        name,
        evidence,
        conventions,
        commands,
        approved: approved.includes(name),
      }));
    },
    stackNames: () => detectors.map(({ name }) => name),
    async approveStack(workspaceId, name, approved) {
      if (!detectors.some((detector) => detector.name === name))
        throw new AppError("not_found", `There is no stack named ${name}.`);
      const grants = grantsOf(workspaceId);
      const others = grants.get().stacks.filter((other) => other !== name);
      await grants.set({ ...grants.get(), stacks: approved ? [...others, name] : others });
    },
    rules: (workspaceId) => grantsOf(workspaceId).get().rules,
    async addRule(workspaceId, rule) {
      const { normalizeRule } = await import("./actions");
      await addRules(workspaceId, [await normalizeRule(rule)]);
    },
    async removeRule(workspaceId, rule) {
      const grants = grantsOf(workspaceId);
      await grants.set({ ...grants.get(), rules: grants.get().rules.filter((other) => !sameRule(rule, other)) });
    },
    profile: () => readProfile(profilePath),
    saveProfile: (profile) => writeProfile(profilePath, profile),
    registerValidator: (validator) => addTo(addedValidators, validator),
    registerStack: (detector) => addTo(detectors, detector),
  };
}

/** Returns how to take the item out again. */
function addTo<T>(list: T[], item: T): () => void {
  list.push(item);
  return () => void list.splice(list.indexOf(item), 1);
}

/** The rules that would settle every finding, or none if no few rules can. */
function offersOf(findings: Finding[]): Rule[] {
  const offers: Rule[] = [];
  for (const { offer } of findings) {
    if (!offer) return [];
    if (!offers.some((other) => sameRule(offer, other))) offers.push(offer);
    if (offers.length > MAX_OFFERED_RULES) return [];
  }
  return offers;
}
