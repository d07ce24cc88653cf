import { posix } from "node:path";
import { AppError } from "@/lib/errors";
import type { Finding } from "./findings";
import { inspectCommand, type Knowledge } from "./inspection";
import { type Rule, spell } from "./rules";
import { parseScript } from "./shell/parse";
import { fixedText } from "./shell/pieces";
import type { Action } from "./types";

export { shippedValidators } from "./validators";

/** What an action would do, whatever the mode and the rules. */
export async function inspectAction(action: Action, knowledge: Knowledge): Promise<Finding[]> {
  const { places } = knowledge;
  switch (action.type) {
    case "execute": {
      if (action.command.trim() === "")
        return [{ level: "unknown", reason: "The agent did not say what it would run." }];
      const folder = action.cwd ?? ".";
      const entry = await places.judge("read", folder, places.root);
      const cwd = (await places.locate(folder, places.root)) ?? places.root;
      return [...(entry ? [entry] : []), ...(await inspectCommand(action.command, cwd, knowledge))];
    }
    case "read":
    case "edit": {
      const access = action.type === "read" ? "read" : "write";
      if (action.paths.length === 0) {
        const [level, verb] = access === "read" ? (["peek", "read"] as const) : (["unknown", "change"] as const);
        return [{ level, reason: `The agent did not say which files it would ${verb}.` }];
      }
      // Some tools take `..` before links and some after, so both readings are judged.
      const expanded = action.paths.map((path) => path.replace(/^~(?=\/|$)/, () => places.home));
      const paths = [...new Set(expanded.flatMap((path) => [path, posix.normalize(path)]))];
      const findings = await Promise.all(paths.map((path) => places.judge(access, path, places.root)));
      return findings.filter((finding) => finding !== null);
    }
    case "fetch":
      return [inspectAddress(action.url)];
    case "tool": {
      const subject: Rule = { type: "tool", pattern: action.name };
      const offer = action.name.trim() && action.name.length <= 200 ? subject : undefined;
      return [{ level: "run", reason: `The guard cannot see what the tool ${action.name} does.`, subject, offer }];
    }
  }
}

function inspectAddress(address: string): Finding {
  if (!URL.canParse(address)) return { level: "peek", reason: "This uses the network." };
  const url = new URL(address);
  if (!/^https?:$/.test(url.protocol))
    return { level: "deny", reason: "Only http and https addresses can be fetched." };
  const subject: Rule = { type: "fetch", pattern: url.origin };
  return {
    level: "peek",
    reason: `This contacts ${url.host}, and an address can carry data away.`,
    subject,
    offer: subject,
  };
}

/** Brings a rule that a person typed into the spelling that actions are compared in. */
export async function normalizeRule({ type, pattern }: Rule): Promise<Rule> {
  if (type === "fetch") {
    const { subject } = inspectAddress(pattern.includes("://") ? pattern : `https://${pattern}`);
    if (!subject) throw new AppError("bad_request", `${pattern} is not an http or https address.`);
    return subject;
  }
  if (type !== "command") return { type, pattern: pattern.replace(/^\.\//, "") };
  const open = pattern.endsWith(" *");
  const { commands, doubts } = await parseScript(open ? pattern.slice(0, -2) : pattern);
  const [command] = commands;
  const words = command?.words.map(({ pieces }) => fixedText(pieces)).filter((text) => text !== null) ?? [];
  const extras =
    doubts.length + commands.length - 1 + (command ? command.redirects.length + command.assigns.length : 0);
  if (extras !== 0 || words.length === 0 || words.length !== command?.words.length || words[0] === "*") {
    throw new AppError(
      "bad_request",
      "A rule is one plain command, such as `npm test`. End it with * to allow any further arguments.",
    );
  }
  return { type, pattern: spell(words) + (open ? " *" : "") };
}
