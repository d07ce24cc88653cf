import type { Logger } from "pino";
import type { AgentTypes } from "./agent-types";
import type { HostedAgents } from "./agents/acp";
import type { BuiltinAgents } from "./agents/builtin";
import type { Backends } from "./agents/registry";
import type { Secrets } from "./auth/secrets";
import type { ChatApi } from "./chat-api";
import type { Checkpoints } from "./checkpoints/types";
import type { Config } from "./config";
import type { Documents } from "./documents/types";
import type { Git } from "./git";
import type { Languages } from "./languages/types";
import type { Lifetime } from "./lifetime";
import type { Mcp } from "./mcp/types";
import type { Policy } from "./policy/types";
import type { Previews } from "./previews";
import type { Prompts } from "./prompts/types";
import type { Providers } from "./providers/types";
import type { SessionTools } from "./session-tools";
import type { Sessions } from "./sessions";
import type { Database } from "./store/database";
import type { Settings } from "./store/settings";
import type { SubSessions } from "./sub-sessions";
import type { Terminals } from "./terminals";
import type { Uploads } from "./uploads";
import type { Workspaces } from "./workspaces/types";

/** In the order they are built. Each may depend on those above it, and names which with `Deps`. */
export interface Services {
  config: Config;
  log: Logger;
  lifetime: Lifetime;
  db: Database;
  settings: Settings;
  secrets: Secrets;
  workspaces: Workspaces;
  providers: Providers;
  documents: Documents;
  terminals: Terminals;
  previews: Previews;
  languages: Languages;
  mcp: Mcp;
  policy: Policy;
  checkpoints: Checkpoints;
  git: Git;
  uploads: Uploads;
  prompts: Prompts;
  builtinAgents: BuiltinAgents;
  hostedAgents: HostedAgents;
  backends: Backends;
  sessionTools: SessionTools;
  agentTypes: AgentTypes;
  sessions: Sessions;
  subSessions: SubSessions;
  chatApi: ChatApi;
}

export type Deps<Name extends keyof Services> = Pick<Services, Name>;
