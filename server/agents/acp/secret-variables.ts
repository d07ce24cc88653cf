import type { ProviderAccess } from "@/server/providers/types";

const SECRET_NAME = /(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?|HEADERS)$/i;
/** Stands for a provider's key or address, as in `{openai.key}`. In a team those are the proxy's. */
const PLACEHOLDER = /^\{([^\s{}]+)\.(key|url)\}$/;

type Variables = Record<string, string>;

/** Whether a variable would hand a secret to everyone who can run code beside the agent. */
export function holdsSecret(name: string, value: string): boolean {
  return SECRET_NAME.test(name) && value !== "" && !PLACEHOLDER.test(value);
}

export function providersNamedIn(variables: Variables): string[] {
  return Object.values(variables).flatMap((value) => PLACEHOLDER.exec(value)?.[1] ?? []);
}

/** A placeholder for something that is not there becomes empty. */
export function fillPlaceholders(variables: Variables, access: ProviderAccess[]): Variables {
  const fill = (_whole: string, id: string, part: string): string =>
    access.find((provider) => provider.id === id)?.[part === "key" ? "apiKey" : "baseUrl"] ?? "";
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, value.replace(PLACEHOLDER, fill)]));
}
