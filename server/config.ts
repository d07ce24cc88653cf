/** How this server was started. */
export interface Config {
  /** The absolute path of the folder given at start. */
  folder: string;
  dataDir: string;
  /** Accounts, roles and a sandbox for each workspace, in place of one shared token. */
  team?: boolean;
  /** Where Wheelhouse is installed: the parent of `config/`, `examples/` and `dist/`. */
  packageRoot: string;
  host: string;
  port: number;
  /** Absent unless gRPC is wanted. */
  grpcPort?: number;
  /** The public address, when a proxy stands in front. */
  baseUrl: URL | null;
  /** The variables the server was started with. Read these, never `process.env`. */
  env: Record<string, string | undefined>;
  version: string;
  /** Serve the front end from source, with hot reload. */
  dev: boolean;
}

/** Takes DATABASE_URL out of the variables, so that no terminal, agent or plugin is handed it. */
export function takeDatabaseUrl(config: Pick<Config, "env">): string | null {
  const { DATABASE_URL, ...env } = config.env;
  config.env = env;
  return DATABASE_URL?.trim() || null;
}
