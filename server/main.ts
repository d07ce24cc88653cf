import { AppError } from "@/lib/errors";
import { version } from "@/package.json";
import type { Config } from "./config";
import { HELP, parseOptions } from "./options";

/** How long a clean stop may take before the process leaves anyway. */
const SHUTDOWN_MS = 8000;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
const OPS_COMMANDS = ["backup", "restore", "doctor", "move-to-postgres"];

type Setting = Pick<Config, "packageRoot" | "dev" | "version" | "env">;

export async function main(args: string[], where: Pick<Config, "packageRoot" | "dev">): Promise<void> {
  try {
    const setting = { ...where, version, env: { ...process.env } };
    // Child processes that are given no variables of their own inherit these.
    delete process.env.DATABASE_URL;
    if (args[0] === "run") process.exitCode = await (await import("./run-command")).runCommand(args.slice(1), setting);
    else if (OPS_COMMANDS.includes(args[0] ?? ""))
      process.exitCode = await (await import("./ops/commands")).opsCommand(args, setting);
    else await serve(args, setting);
  } catch (error) {
    fail(error);
  }
}

function fail(error: unknown): never {
  console.error(error instanceof AppError ? `wheelhouse: ${error.message}` : error);
  process.exit(1);
}

async function serve(args: string[], setting: Setting): Promise<void> {
  const { open, help, printVersion, reset, ...options } = parseOptions(args, process.cwd());
  if (help || printVersion) return console.log(help ? HELP : version);

  // Until it serves, a server has nothing to finish. As a container's first process it would ignore these signals.
  const leave = (): never => process.exit(0);
  for (const signal of STOP_SIGNALS) process.on(signal, leave);
  const { startApp } = await import("./app");
  const app = await startApp(
    { ...options, ...setting },
    {
      onStandby: (url) =>
        console.log(`Wheelhouse ${version} is a standby at ${url}. It takes over when the leader ends.`),
      // A clean stop would write to the data folder, which is no longer this server's.
      onDeposed: fail,
    },
  );
  // One stray rejection must not take every session, terminal and agent down with it.
  process.on("unhandledRejection", (error) => app.services.log.error({ err: error }, "Unhandled rejection"));
  let stopping = false;
  for (const signal of STOP_SIGNALS) {
    process.off(signal, leave).on(signal, () => {
      if (stopping) return;
      stopping = true;
      app.services.log.info({ signal }, "Stopping");
      setTimeout(() => {
        app.services.log.error(`Leaving, since the stop took more than ${SHUTDOWN_MS / 1000} seconds`);
        process.exit(1);
      }, SHUTDOWN_MS);
      void app.close().then(() => process.exit(0));
    });
  }

  const link = `${options.baseUrl?.href ?? app.url}${app.token && `?token=${encodeURIComponent(app.token)}`}`;
  console.log(`Wheelhouse ${version} is serving ${options.folder}\n\n  ${link}\n`);
  if (reset !== undefined) {
    const { team } = app.services;
    const person = team?.roster.byEmail(reset);
    const token = person && (await team?.invitations.create(person, { email: reset, admin: false, membership: null }));
    console.log(
      token
        ? `Reset the password of ${reset} at ${link}?invitation=${token}`
        : `No account has the address "${reset}".`,
    );
  }
  if (options.team && app.token) console.log("Whoever opens this link first becomes the team's admin.");
  const { grpcPort } = app.services.config;
  if (grpcPort) console.log(`gRPC is on port ${grpcPort}.`);
  if (open && process.stdout.isTTY) {
    const { default: openBrowser } = await import("open");
    await openBrowser(link).catch(() => console.log("Open the link in your browser."));
  }
}
