import type { Runner } from "@/server/runner/types";

const SECRET =
  /(^|\/)(\.env(\.[^/]*)?|\.(netrc|pgpass|pypirc|npmrc|git-credentials)|id_(rsa|dsa|ecdsa|ed25519)|(credentials|secrets?)\.(json|ya?ml|toml)|[^/]*\.(pem|key|p12|pfx|keystore|tfstate))$|(^|\/)\.(ssh|gnupg|aws|kube)(\/|$)/i;
const SAMPLE = /\.(example|sample|template|dist|defaults)$/i;
/** Their keys and certificates are other people's samples. */
const NOT_THE_PROJECTS_OWN = [".git", "node_modules", "venv", ".venv", "vendor", "target"];

const GIT_LISTINGS = {
  tracked: ["ls-files", "-z", "--recurse-submodules"],
  changed: ["diff", "-z", "--name-only", "--relative", "HEAD"],
};

/** Which of a folder's files a program looks into. */
export type Scope = "all" | "unignored" | keyof typeof GIT_LISTINGS;

export function isSecret(path: string): boolean {
  return SECRET.test(path) && !SAMPLE.test(path);
}

/** The secret files anywhere under a folder of the workspace, relative to that folder. */
export async function findSecretFiles(runner: Runner, folder: string, scope: Scope): Promise<string[]> {
  if ((await runner.files.stat(folder))?.kind !== "folder") return [];
  return (await listFiles(runner, folder, scope)).filter(isSecret);
}

async function listFiles(runner: Runner, folder: string, scope: Scope): Promise<string[]> {
  if (scope === "unignored")
    return (await runner.listFiles({ folder })).map((path) => (folder ? path.slice(folder.length + 1) : path));
  const skipped = NOT_THE_PROJECTS_OWN.flatMap((name) => ["-name", name, "-prune", "-o"]);
  const { stdout } = await runner.exec({
    cwd: folder,
    ...(scope === "all"
      ? { command: "find", args: [".", ...skipped, "-type", "f", "-print0"] }
      : { command: "git", args: ["--no-optional-locks", "-c", "core.fsmonitor=false", ...GIT_LISTINGS[scope]] }),
  });
  return stdout
    .toString()
    .split("\0")
    .map((path) => path.replace(/^\.\//, ""));
}
