import type { Config } from "@/server/config";

const MASK = "[redacted]";
/** A shorter value would be found in ordinary words. */
const MIN_SECRET_CHARS = 8;
/** A longer one is a sealed document, not a credential. */
const MAX_SECRET_CHARS = 2048;
const MAX_SECRETS = 2000;
const SECRET_VARIABLE = /(KEY|TOKEN|SECRET|PASSWORD)$/i;

/**
 * The first group stays. What is masked never holds a quote, a backslash or shell syntax, so a line of JSON stays
 * valid and a command cannot hide another inside a "secret".
 */
const SHAPES = [
  /(\b(?:Bearer|Basic) )[\w.+/=~-]{8,}/gi,
  /((?:api[_-]?key|access[_-]?key|token|secret|password|passwd)(?:(?:=|: ?)(?:\\?["'])?|\\?["']: ?\\?["']))[\w.+/=~%@!^*#-]{4,}/gi,
  /(--(?:api-?key|token|secret|password) (?:\\?["'])?)[\w.+/=~%@!^*#-]{4,}/gi,
  /(:\/\/[\w.%+-]{0,200}:)[\w.+=~%!^*-]{1,500}(?=@)/g,
  /(https?:\/\/)[\w-]{20,500}(?=@)/g,
  /(\b)(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AIza|AKIA)[\w-]{16,}/g,
];

/** Takes secrets out of text that is about to be logged. */
export interface Redactor {
  /** Masks this value from now on. */
  remember(secret: string): void;
  redact(text: string): string;
}

export function createRedactor(env: Config["env"]): Redactor {
  const fromVariables = Object.entries(env).flatMap(([name, value = ""]) =>
    SECRET_VARIABLE.test(name) ? formsOf(value.trim()) : [],
  );
  /** The most recently used last. */
  const stored = new Set<string>();
  return {
    remember(secret) {
      for (const form of formsOf(secret)) {
        stored.delete(form);
        stored.add(form);
      }
      for (const oldest of stored) {
        if (stored.size <= MAX_SECRETS) break;
        stored.delete(oldest);
      }
    },
    redact(text) {
      const found = [...fromVariables, ...stored].filter((secret) => text.includes(secret));
      const masked = found.sort((a, b) => b.length - a.length).reduce((rest, it) => rest.replaceAll(it, MASK), text);
      return SHAPES.reduce((rest, shape) => rest.replace(shape, `$1${MASK}`), masked);
    },
  };
}

/** As it is, and as it stands in JSON. */
function formsOf(secret: string): string[] {
  if (secret.length < MIN_SECRET_CHARS || secret.length > MAX_SECRET_CHARS) return [];
  return [secret, JSON.stringify(secret).slice(1, -1)];
}
