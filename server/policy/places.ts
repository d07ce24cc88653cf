import { realpath } from "node:fs/promises";
import { posix } from "node:path";
import type { Runner } from "@/server/runner/types";
import type { Finding, Level } from "./findings";
import { findSecretFiles, isSecret, type Scope } from "./secret-files";

/** `tree` reads all that is under a folder. `use` hands a path to a program that may do either. */
export type Access = "read" | "tree" | "use" | "write" | "remove";

const HARMLESS_DEVICE = /^\/dev\/(null|zero|u?random|std(in|out|err)|fd\/[012])$/;
const SYSTEM = /^\/(bin|boot|dev|etc|lib\w*|proc|sbin|sys|usr|System|Library|private\/etc)(\/|$)/;
const HOME_SETUP =
  /^\.(ssh|gnupg|aws|kube|docker|(ba|z)shrc|(bash_|z)?profile|zshenv|gitconfig|npmrc|config\/(autostart|systemd|fish|git))(\/|$)/;
const GIT_FOLDER = /(^|\/)\.git(\/|$)/i;
/** Files from which agents and other tools take permissions, hooks or programs to start. */
const TOOL_CONFIG =
  /(^|\/)(\.(claude|gemini|qwen|codex|opencode|wheelhouse|husky|githooks)(\/|$)|(\.mcp\.json|\.claude\.json|opencode\.jsonc?|\.envrc|\.(vscode|cursor)\/(tasks|settings|mcp)\.json)$)/i;
const MAX_PATH_CHARS = 4096;
const MAX_PATH_SEGMENTS = 100;

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

/** Follows links as far as the path exists. */
export async function realLocation(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch {
    return path === "/" ? path : posix.join(await realLocation(posix.dirname(path)), posix.basename(path));
  }
}

/** Says what touching a path amounts to, as seen from one workspace. */
export class Places {
  readonly root: string;
  readonly #secrets = new Map<string, Promise<string[]>>();

  /** `home` and `dataDir` have their links resolved. */
  constructor(
    private readonly runner: Runner,
    readonly home: string,
    private readonly dataDir: string,
  ) {
    this.root = runner.root;
  }

  /** Where a path really leads. `..` is taken after links, as the system takes it. Null if that cannot be told. */
  async locate(path: string, cwd: string): Promise<string | null> {
    if (path.length > MAX_PATH_CHARS || path.split("/").length > MAX_PATH_SEGMENTS || path.includes("\0")) return null;
    let current: string | null = path.startsWith("/") ? "/" : cwd;
    for (const segment of path.split("/")) {
      if (segment !== "..") current = posix.join(current, segment);
      else {
        current = await this.#follow(current);
        if (current === null) return null;
        current = posix.dirname(current);
      }
    }
    return this.#follow(current);
  }

  async #follow(path: string): Promise<string | null> {
    if (!isWithin(this.root, path)) return realLocation(path);
    try {
      return posix.join(this.root, await this.runner.files.resolve(posix.relative(this.root, path)));
    } catch {
      const real = await realLocation(path);
      return isWithin(this.root, real) ? null : real;
    }
  }

  async #relative(path: string): Promise<string | null> {
    const real = await this.locate(path, this.root);
    return real !== null && isWithin(this.root, real) ? posix.relative(this.root, real) : null;
  }

  /** The names in a folder of the workspace, none if it is no folder, and null outside the workspace. */
  async list(folder: string): Promise<string[] | null> {
    const relative = await this.#relative(folder);
    if (relative === null) return null;
    return (await this.runner.files.list(relative).catch(() => [])).map(({ name }) => name);
  }

  /** The secret files under a folder of the workspace, relative to it. */
  async secretsUnder(folder: string, scope: Scope): Promise<string[]> {
    const start = await this.#relative(folder);
    if (start === null) return [];
    const found = this.#secrets.get(`${scope}:${start}`) ?? findSecretFiles(this.runner, start, scope);
    this.#secrets.set(`${scope}:${start}`, found);
    return found;
  }

  /** The text of a workspace file no larger than `maxBytes`. */
  async text(path: string, maxBytes: number): Promise<string | null> {
    const relative = await this.#relative(path);
    const stat = relative === null ? null : await this.runner.files.stat(relative).catch(() => null);
    if (relative === null || stat?.kind !== "file" || stat.size > maxBytes) return null;
    return new TextDecoder().decode(await this.runner.files.read(relative));
  }

  async judge(access: Access, path: string, cwd: string): Promise<Finding | null> {
    const typed = posix.resolve(cwd, path);
    if (HARMLESS_DEVICE.test(path) && access !== "remove") return null;
    if (/^\/dev\/(tcp|udp)\//.test(typed)) return { level: "risky", reason: "This opens a network connection." };
    const real = await this.locate(path, cwd);
    const changes = access === "write" || access === "remove";
    if (real === null) return { level: changes ? "unknown" : "peek", reason: `Where ${path} leads cannot be told.` };
    const inside = isWithin(this.root, real);
    // Clones and worktrees are workspaces inside the data folder.
    const ownsPath = inside && this.root !== this.dataDir && isWithin(this.dataDir, this.root);
    // Agents are told where these are.
    const handedOver = [posix.join(this.dataDir, "skills"), posix.join(this.runner.stateDir, "uploads")];
    if (!changes && handedOver.some((folder) => isWithin(folder, real))) {
      return access === "use" ? this.#outside(access, real) : null;
    }
    if (isWithin(this.dataDir, real) && !ownsPath) {
      return { level: "deny", reason: "Wheelhouse's data folder is closed to agents." };
    }
    if (isWithin(real, this.dataDir)) {
      if (access === "remove" && inside) return { level: "deny", reason: `${path} holds Wheelhouse's data folder.` };
      if (access === "tree") return { level: "peek", reason: `${path} holds Wheelhouse's data folder.` };
    }
    if (!inside) return this.#outside(access, real);
    const relative = posix.relative(this.root, real);
    const names = [relative, posix.relative(this.root, typed)];
    if (changes && relative !== "" && this.#isSetup(real)) return setupDenied(real);
    return changes ? changeInside(access, relative, names) : readInside(relative, names);
  }

  #isSetup(path: string): boolean {
    return isWithin(this.home, path) && HOME_SETUP.test(posix.relative(this.home, path));
  }

  #outside(access: Access, path: string): Finding {
    const reason = `${path} is outside the workspace.`;
    if (access === "read" || access === "tree") return ruled("peek", reason, "read", path);
    if (access === "use") return ruled("unknown", reason, "edit", path);
    if (SYSTEM.test(path) || this.#isSetup(path)) return setupDenied(path);
    if (access === "write") return ruled("unknown", reason, "edit", path);
    const folder = path.replace(/(\/\.?\*+)+$/, "") || "/";
    const vital = isWithin(folder, this.root) || isWithin(folder, this.home) || posix.dirname(folder) === "/";
    if (vital || isWithin(folder, this.dataDir))
      return { level: "deny", reason: `Agents may not remove or rework ${path}.` };
    return { level: "risky", reason };
  }
}

function setupDenied(path: string): Finding {
  return {
    level: "deny",
    reason: `${path} belongs to the system or to the user's account, and agents may not change it.`,
  };
}

function ruled(level: Level, reason: string, type: "read" | "edit", pattern: string): Finding {
  const subject = { type, pattern };
  return { level, reason, subject, offer: pattern.includes("*") ? undefined : subject };
}

function readInside(path: string, names: string[]): Finding | null {
  return names.some(isSecret) ? ruled("peek", `${path} may hold secrets.`, "read", path) : null;
}

function changeInside(access: Access, path: string, names: string[]): Finding {
  if (access === "remove" && (path === "" || path.toLowerCase() === ".git")) {
    return {
      level: "deny",
      reason: `Agents may not remove ${path ? "the repository's history" : "the workspace itself"}.`,
    };
  }
  if (names.some((name) => GIT_FOLDER.test(name))) {
    return { level: "risky", reason: `${path} is part of git's own data, which can also start programs.` };
  }
  if (names.some((name) => TOOL_CONFIG.test(name))) {
    return { level: "risky", reason: `${path} sets what agents and tools may run.` };
  }
  if (names.some(isSecret)) return ruled("risky", `${path} may hold secrets.`, "edit", path);
  return ruled(
    "edit",
    `This ${access === "remove" ? "removes" : "changes"} ${path || "the workspace"}.`,
    "edit",
    path || ".",
  );
}
