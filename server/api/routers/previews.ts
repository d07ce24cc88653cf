import { router } from "../trpc";

export const previewsRouter = router({});
