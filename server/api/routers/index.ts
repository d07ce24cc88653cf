import { router } from "../trpc";
import { agentTypesRouter } from "./agent-types";
import { auditRouter } from "./audit";
import { automationsRouter } from "./automations";
import { backendsRouter } from "./backends";
import { documentsRouter } from "./documents";
import { filesRouter } from "./files";
import { gitRouter } from "./git";
import { guidanceRouter } from "./guidance";
import { hostedAgentsRouter } from "./hosted-agents";
import { languagesRouter } from "./languages";
import { mcpRouter } from "./mcp";
import { memoryRouter } from "./memory";
import { pluginsRouter } from "./plugins";
import { policyRouter } from "./policy";
import { presenceRouter } from "./presence";
import { previewsRouter } from "./previews";
import { providersRouter } from "./providers";
import { reviewRouter } from "./review";
import { searchRouter } from "./search";
import { sessionsRouter } from "./sessions";
import { storeRouter } from "./store";
import { subSessionsRouter } from "./sub-sessions";
import { accountRouter, membersRouter, peopleRouter, sharesRouter } from "./team";
import { terminalsRouter } from "./terminals";
import { usageRouter } from "./usage";
import { workspacesRouter } from "./workspaces";

export const appRouter = router({
  account: accountRouter,
  agentTypes: agentTypesRouter,
  audit: auditRouter,
  automations: automationsRouter,
  backends: backendsRouter,
  memory: memoryRouter,
  plugins: pluginsRouter,
  documents: documentsRouter,
  files: filesRouter,
  git: gitRouter,
  guidance: guidanceRouter,
  hostedAgents: hostedAgentsRouter,
  languages: languagesRouter,
  mcp: mcpRouter,
  members: membersRouter,
  people: peopleRouter,
  policy: policyRouter,
  presence: presenceRouter,
  previews: previewsRouter,
  providers: providersRouter,
  review: reviewRouter,
  search: searchRouter,
  sessions: sessionsRouter,
  shares: sharesRouter,
  store: storeRouter,
  subSessions: subSessionsRouter,
  terminals: terminalsRouter,
  usage: usageRouter,
  workspaces: workspacesRouter,
});

export type AppRouter = typeof appRouter;
