import { router } from "../trpc";

export const languagesRouter = router({});
