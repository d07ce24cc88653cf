import { AgentError, messageOf } from "@/lib/errors";
import { isRecord } from "@/lib/is-record";
import type { Failure } from "@/lib/session/types";
import type { Profile } from "./profiles/types";

export const AUTH_REQUIRED = -32000;
export const REQUEST_CANCELLED = -32800;
const MAX_REASON_CHARS = 1500;
const TEAM_KEY_ADVICE = "Enter a working key in Settings → Your keys, or ask an admin to enter the team's.";

export interface Culprit {
  name: string;
  profile: Profile;
  /** Whether it was given a key from Wheelhouse's providers. */
  usesProviderKey: boolean;
  /** A team's server offers keys, and no sign-in. */
  inTeam?: boolean;
}

export function codeOf(error: unknown): number | null {
  return isRecord(error) && typeof error.code === "number" ? error.code : null;
}

/** The innermost message: agents wrap the provider's JSON in their own text, sometimes twice. */
function unwrap(text: string): string {
  try {
    const body = JSON.parse(text.slice(text.indexOf("{")));
    const inner = body.error?.message ?? body.message;
    return typeof inner === "string" ? unwrap(inner) : text;
  } catch {
    return text;
  }
}

/** Turns whatever an agent failed with into what happened and what to do next. */
export function explain(error: unknown, culprit: Culprit): AgentError {
  return error instanceof AgentError ? error : new AgentError(describe(error, culprit));
}

function describe(error: unknown, { name, profile, usesProviderKey, inTeam }: Culprit): Failure {
  const data = isRecord(error) && isRecord(error.data) ? error.data : {};
  const details = [data.details, data.message].find((value) => typeof value === "string");
  const said = [messageOf(error).replace(/^Internal error:?/, ""), details ?? ""].map((part) => part.trim());
  const reason = [...new Set(said.filter(Boolean).map(unwrap))].join(": ").slice(0, MAX_REASON_CHARS);
  // Some agents pass the HTTP status as the error's code.
  const evidence = `${codeOf(error)} ${data.errorKind} ${said.join(" ")}`;

  if (/\b429\b|rate[ _-]?limit|quota|usage limit|too many requests/i.test(evidence)) {
    return {
      kind: "rate_limit",
      message: `${name} reached a limit at its provider: ${reason}`,
      advice: "Wait a little and send the message again, or switch to another model or agent.",
    };
  }
  if (codeOf(error) === AUTH_REQUIRED || /\b40[13]\b|unauthori[sz]ed|authenticat|api[ _-]?key/i.test(evidence)) {
    return usesProviderKey
      ? {
          kind: "auth",
          message: `The provider refused the key that ${name} was given: ${reason}`,
          advice: inTeam ? TEAM_KEY_ADVICE : `Check the key in Settings → Models, or sign in to ${name} itself.`,
        }
      : {
          kind: "auth",
          message: `${name} is not signed in: ${reason}`,
          advice:
            inTeam && profile.providers.length
              ? TEAM_KEY_ADVICE
              : `Sign in to ${name}${profile.providers.length ? ", or add a key in Settings → Models" : ""}. Then send the message again.`,
        };
  }
  if (!reason) {
    return {
      kind: "other",
      message: `${name} failed with an internal error.`,
      advice: profile.vagueErrorAdvice ?? "Send the message again. If it keeps failing, start a new session.",
    };
  }
  return {
    kind: "other",
    message: `${name} failed: ${reason}`,
    advice: /ECONN|ENOTFOUND|fetch failed|connection|terminated|disconnected/i.test(evidence)
      ? "Check that this server can reach the provider's address, then send the message again."
      : "Send the message again. If it keeps failing, try another model or start a new session.",
  };
}
