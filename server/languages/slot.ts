import { AppError, messageOf } from "@/lib/errors";
import { type Definition, launchOf } from "./definitions";
import type { LanguageServer, ServerHost } from "./language-server";

/** After this many failures in a row, a server waits for a person to restart it. */
const MAX_FAILURES = 3;
const STEADY_AFTER_MS = 60_000;

/** The life of one server in one workspace: started when needed, again after a crash, and stopped when idle. */
export class Slot {
  state: "idle" | "starting" | "running" | "missing" | "failed" = "idle";
  detail: string | null = null;
  server: LanguageServer | null = null;
  #starting: Promise<LanguageServer> | null = null;
  #failures = 0;
  #idleTimer: NodeJS.Timeout | undefined;
  #retired = false;

  constructor(
    readonly definition: Definition,
    private readonly host: ServerHost & { packageRoot: string; statusChanged(): void },
  ) {}

  async use(): Promise<LanguageServer> {
    if (this.#failures >= MAX_FAILURES) throw new AppError("unavailable", this.detail ?? "");
    this.#stopWhenIdle();
    this.#starting ??= this.#start();
    return this.#starting;
  }

  async probe(): Promise<void> {
    const { command } = this.definition;
    if (command === null || (this.state !== "idle" && this.state !== "missing")) return;
    const { code } = await this.host.runner.exec({
      command: "/bin/sh",
      args: ["-c", 'command -v -- "$1"', "sh", command],
    });
    if (this.#starting) return;
    if (code === 0) this.#failures = 0;
    this.#set(code === 0 ? "idle" : "missing", code === 0 ? null : this.#missing());
  }

  /** Stops it for good. */
  async retire(): Promise<void> {
    this.#retired = true;
    await this.#end("idle", null);
  }

  #missing(): string {
    const { name, command, install } = this.definition;
    return `${command ?? name} was not found on the server. ${install}`.trim();
  }

  async #start(): Promise<LanguageServer> {
    const { definition, host } = this;
    this.#set("starting", null);
    let server: LanguageServer | undefined;
    try {
      const { LanguageServer } = await import("./language-server");
      const launch = await launchOf(definition, host.packageRoot, host.runner);
      server = await LanguageServer.start(definition, launch, host);
      this.server = server;
      if (this.#retired) throw new Error("It was stopped.");
      await server.connection.initialize(host.runner, launch);
    } catch (error) {
      const missing = !server && error instanceof AppError && error.code === "not_found";
      const cause = server ? await server.stop().then(() => server?.connection.ended) : undefined;
      const why = cause && !cause.startsWith("It was ended") ? cause : messageOf(error);
      const detail = missing ? this.#missing() : `${definition.name} failed to start. ${why}`;
      this.#failures++;
      await this.#end(missing ? "missing" : "failed", detail);
      throw new AppError("unavailable", detail, { cause: error });
    }
    const startedAt = Date.now();
    void server.connection.ended.then((words) => {
      if (this.server !== server) return;
      this.#failures = Date.now() - startedAt > STEADY_AFTER_MS ? 1 : this.#failures + 1;
      return this.#end("failed", `${definition.name} stopped. ${words}`);
    });
    this.#set("running", null);
    return server;
  }

  #stopWhenIdle(): void {
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => {
      if (this.state === "starting" || this.server?.hasOpenFiles) this.#stopWhenIdle();
      else if (this.state === "running") void this.#end("idle", null);
    }, this.definition.idleSeconds * 1000).unref();
  }

  async #end(state: Slot["state"], detail: string | null): Promise<void> {
    const { server } = this;
    clearTimeout(this.#idleTimer);
    this.server = null;
    this.#starting = null;
    this.#set(state, detail);
    await server?.stop();
  }

  #set(state: Slot["state"], detail: string | null): void {
    this.state = state;
    this.detail = detail;
    this.host.statusChanged();
  }
}
