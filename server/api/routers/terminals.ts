import { router } from "../trpc";

export const terminalsRouter = router({});
