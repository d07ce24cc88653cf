import { router } from "../trpc";

export const guidanceRouter = router({});
