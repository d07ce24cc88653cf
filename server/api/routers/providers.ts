import { router } from "../trpc";

export const providersRouter = router({});
