import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const packageRoot = join(import.meta.dirname, "../..");
export const TOKEN = "test-token";

export interface ScratchOptions {
  files?: Record<string, string | Uint8Array>;
  /** Make it a repository, with `files` committed. */
  git?: boolean;
  /** Added to the server's otherwise clean environment. */
  env?: Record<string, string | undefined>;
}

/** A workspace, a data folder, a HOME and an environment that owe nothing to the machine. */
export function createScratch({ files = {}, git = false, env = {} }: ScratchOptions = {}) {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "wheelhouse-")));
  const folder = join(base, "project");
  const home = join(base, "home");
  mkdirSync(folder);
  mkdirSync(home);
  writeFileSync(
    join(home, ".gitconfig"),
    "[user]\nname = Test\nemail = test@example.test\n[init]\ndefaultBranch = main\n",
  );
  // Only Node itself is taken from the machine's PATH, so that no agent installed there is ever found.
  const bin = join(base, "bin");
  mkdirSync(bin);
  for (const name of ["node", "npm", "npx"]) symlinkSync(join(dirname(process.execPath), name), join(bin, name));
  const variables: Record<string, string | undefined> = {
    PATH: `${bin}:/usr/bin:/bin`,
    HOME: home,
    SHELL: "/bin/bash",
    LANG: "C.UTF-8",
    WHEELHOUSE_TOKEN: TOKEN,
    ...env,
  };
  const scratch = {
    base,
    folder,
    home,
    dataDir: join(base, "data"),
    env: variables as NodeJS.ProcessEnv,
    write(path: string, content: string | Uint8Array) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content);
    },
    read: (path: string) => readFileSync(join(folder, path), "utf8"),
    readBytes: (path: string) => readFileSync(join(folder, path)),
    git: (...args: string[]) =>
      execFileSync("git", args, { cwd: folder, env: scratch.env, encoding: "utf8", stdio: "pipe" }),
    remove: () => rmSync(base, { recursive: true, force: true, maxRetries: 10 }),
  };
  for (const [path, content] of Object.entries(files)) scratch.write(path, content);
  if (git) {
    scratch.git("init");
    scratch.git("add", "-A");
    scratch.git("commit", "--allow-empty", "-m", "First commit");
  }
  return scratch;
}
