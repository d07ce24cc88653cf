import { router } from "../trpc";

export const workspacesRouter = router({});
