import type { Finding } from "./findings";

const HARMLESS = /^(LANG|LANGUAGE|LC_\w+|TZ|TERM|COLUMNS|LINES|CI|NO_COLOR|FORCE_COLOR|[a-z_][a-z\d_]*)$/;
/** These change which program a name means, what it loads, or where it connects. */
const STEERING =
  /^(PATH|path|CDPATH|cdpath|HOME|PWD|OLDPWD|IFS|ENV|PS4|SHELL|SHELLOPTS|GLOBIGNORE|PROMPT_COMMAND|ZDOTDIR|EDITOR|VISUAL|PAGER|LESS\w*|BASH\w*|LD_\w+|DYLD_\w+|GIT_(?!AUTHOR_|COMMITTER_|TERMINAL_PROMPT)\w+|SSH_\w+|XDG_CONFIG_\w+|DOCKER_(HOST|CONTEXT|CONFIG)|COMPOSE_FILE|RIPGREP_CONFIG_PATH|TAR_OPTIONS|npm_config_\w+|NPM_CONFIG_\w+|\w+_proxy|\w+_PROXY)$/;

export function judgeAssignment(name: string): Finding | null {
  if (STEERING.test(name) || !/^\w+$/.test(name)) {
    return { level: "unknown", reason: `Setting ${name} changes what other commands do.` };
  }
  if (HARMLESS.test(name)) return null;
  const subject = { type: "command", pattern: `${name}=` } as const;
  return { level: "run", reason: `This sets ${name}.`, subject, offer: subject, program: "env" };
}

export function judgeVariable(name: string): Finding | null {
  if (!/KEY|TOKEN|SECRET|PASSW|CREDENTIAL/.test(name)) return null;
  return { level: "run", reason: `$${name} may hold a secret.` };
}
