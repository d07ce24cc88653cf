import { router } from "../trpc";

export const hostedAgentsRouter = router({});
