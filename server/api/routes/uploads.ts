import { createRoutes } from "../http";

export const uploadRoutes = createRoutes();
