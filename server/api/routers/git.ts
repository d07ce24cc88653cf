import { router } from "../trpc";

export const gitRouter = router({});
