import { execFile } from "node:child_process";
import { once } from "node:events";
import { constants, existsSync } from "node:fs";
import { access, stat, statfs } from "node:fs/promises";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import WebSocket from "ws";
import { AppError, messageOf } from "@/lib/errors";
import { type Config, takeDatabaseUrl } from "@/server/config";
import { checkSandbox } from "@/server/runner/sandbox/check";
import { assertNotOnPostgres, DATABASE, LOCK, lockDataDir } from "@/server/store/data-folder";
import { existingFolder } from "@/server/workspaces";
import { databaseFault } from "./backup-format";

const LOW_DISK_BYTES = 2 ** 30;
const WAIT_MS = 10_000;

export interface Finding {
  name: string;
  verdict: "ok" | "warn" | "FAIL";
  text: string;
}

/** Resolves to what it found, or to a warning. It fails by throwing. */
type Check = () => Promise<string | { warn: string }>;

/** Checks what a server started with `config` would need. It changes nothing. */
export async function doctor(config: Config): Promise<Finding[]> {
  const { dataDir, packageRoot } = config;
  const databaseUrl = takeDatabaseUrl(config);
  const versionOf = async (command: string): Promise<string> => {
    const { stdout } = await promisify(execFile)(command, ["--version"], { env: config.env as NodeJS.ProcessEnv });
    return stdout.split("\n")[0] ?? "";
  };
  const checks: Record<string, Check> = {
    async Node() {
      const text = process.versions.node;
      return Number.parseInt(text, 10) >= 22 ? text : { warn: `${text} runs Wheelhouse, but Codex needs 22 or later.` };
    },
    async Installation() {
      if (!existsSync(join(packageRoot, "dist/web/index.html"))) throw new Error("It is not built. Run npm run build.");
      await Promise.all([import("node-pty"), import("sharp")]);
      return `${config.version} in ${packageRoot}`;
    },
    git: () => versionOf("git").catch(() => fail("git is not on PATH. Undo, review and source control need it.")),
    ripgrep: async () => versionOf((await import("@vscode/ripgrep")).rgPath),
    async Sandbox() {
      if (config.env.WHEELHOUSE_KUBERNETES_IMAGE)
        return (await import("@/server/runner/kubernetes")).checkCluster(config.env);
      const problem = await checkSandbox(config.env);
      if (problem === null) return "bubblewrap works";
      return config.team ? fail(problem) : { warn: `Only --team needs one. ${problem}` };
    },
    Workspace: () => existingFolder(config.folder).then(() => config.folder),
    "Data folder": () => checkDataFolder(dataDir),
    async Database() {
      if (databaseUrl) return (await import("./postgres")).checkPostgres(dataDir, databaseUrl);
      await assertNotOnPostgres(dataDir);
      const path = join(dataDir, DATABASE);
      if (!existsSync(path)) return "will be made at the first start";
      const fault = databaseFault(path);
      return fault ? fail(`${path} is damaged (${fault}). Restore a backup.`) : "intact";
    },
    Server: () => checkPort(config),
    ...(config.baseUrl && { "Public address": () => checkPublicAddress(config) }),
  };
  const findings: Finding[] = [];
  for (const [name, check] of Object.entries(checks)) {
    try {
      const found = await check();
      findings.push(
        typeof found === "string" ? { name, verdict: "ok", text: found } : { name, verdict: "warn", text: found.warn },
      );
    } catch (error) {
      findings.push({ name, verdict: "FAIL", text: messageOf(error) });
    }
  }
  return findings;
}

function fail(text: string): never {
  throw new Error(text);
}

async function checkDataFolder(dataDir: string): ReturnType<Check> {
  let nearest = dataDir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const found = await stat(nearest);
  if (!found.isDirectory()) fail(`${nearest} is not a folder.`);
  await access(nearest, constants.W_OK | constants.X_OK).catch(() => fail(`This user cannot write to ${nearest}.`));
  const key = await stat(join(dataDir, "secret.key")).catch(() => null);
  if (key && key.size !== 32) fail("secret.key is damaged, so stored keys cannot be read. Restore it from a backup.");
  const { bavail, bsize } = await statfs(nearest);
  const text = `${dataDir}, ${((bavail * bsize) / 2 ** 30).toFixed(1)} GiB free`;
  if (bavail * bsize < LOW_DISK_BYTES) return { warn: `${text}. Nothing can be stored once the disk is full.` };
  if (nearest === dataDir && found.mode & 0o077) return { warn: `Other users can enter it. Run chmod 700 ${dataDir}` };
  return text;
}

function isRunning(dataDir: string): boolean {
  try {
    if (existsSync(join(dataDir, LOCK))) lockDataDir(dataDir).close();
    return false;
  } catch (error) {
    if (error instanceof AppError) return true;
    throw error;
  }
}

async function checkPort({ dataDir, host, port }: Config): ReturnType<Check> {
  if (isRunning(dataDir)) return "running on this data folder";
  const server = createServer().listen(port, host);
  await once(server, "listening").catch((error: NodeJS.ErrnoException) =>
    fail(`Cannot listen on ${host}, port ${port} (${error.code}).`),
  );
  server.close();
  return `not running; port ${port} is free`;
}

async function checkPublicAddress({ dataDir, baseUrl }: Config): ReturnType<Check> {
  if (!isRunning(dataDir)) return { warn: "Start the server to have this checked." };
  const health = new URL("health", baseUrl ?? undefined);
  const response = await fetch(health, { redirect: "manual", signal: AbortSignal.timeout(WAIT_MS) }).catch(
    (error: Error) => fail(`${health} cannot be reached: ${messageOf(error.cause ?? error)}`),
  );
  if (!(await response.text()).includes('"ok"')) fail(`${health} answers ${response.status}, and not as Wheelhouse.`);

  // Signed out, the server refuses a socket in plain text, and a request that lost its Upgrade header in JSON.
  const socket = new WebSocket(new URL("trpc", health), { origin: health.origin, handshakeTimeout: WAIT_MS });
  const [request, { statusCode, headers }] = await once(socket, "unexpected-response");
  socket.on("error", () => {});
  request.destroy();
  if (statusCode === 403) fail("The server refuses this address. Start it with the same --base-url.");
  if (statusCode !== 401 || headers["content-type"] !== "text/plain") {
    fail("The proxy does not pass WebSockets on. It must forward the Upgrade and Connection headers.");
  }
  const encrypted = health.protocol === "https:" || ["localhost", "127.0.0.1", "[::1]"].includes(health.hostname);
  return encrypted ? `${baseUrl} answers, sockets included` : { warn: `${baseUrl} works, but is not encrypted.` };
}
