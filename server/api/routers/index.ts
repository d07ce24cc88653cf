import { router } from "../trpc";
import { agentTypesRouter } from "./agent-types";
import { backendsRouter } from "./backends";
import { documentsRouter } from "./documents";
import { filesRouter } from "./files";
import { gitRouter } from "./git";
import { guidanceRouter } from "./guidance";
import { hostedAgentsRouter } from "./hosted-agents";
import { languagesRouter } from "./languages";
import { mcpRouter } from "./mcp";
import { policyRouter } from "./policy";
import { previewsRouter } from "./previews";
import { providersRouter } from "./providers";
import { reviewRouter } from "./review";
import { searchRouter } from "./search";
import { sessionsRouter } from "./sessions";
import { subSessionsRouter } from "./sub-sessions";
import { terminalsRouter } from "./terminals";
import { workspacesRouter } from "./workspaces";

export const appRouter = router({
  agentTypes: agentTypesRouter,
  backends: backendsRouter,
  documents: documentsRouter,
  files: filesRouter,
  git: gitRouter,
  guidance: guidanceRouter,
  hostedAgents: hostedAgentsRouter,
  languages: languagesRouter,
  mcp: mcpRouter,
  policy: policyRouter,
  previews: previewsRouter,
  providers: providersRouter,
  review: reviewRouter,
  search: searchRouter,
  sessions: sessionsRouter,
  subSessions: subSessionsRouter,
  terminals: terminalsRouter,
  workspaces: workspacesRouter,
});

export type AppRouter = typeof appRouter;
