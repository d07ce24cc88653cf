import { router } from "../trpc";

export const mcpRouter = router({});
