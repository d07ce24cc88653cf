import { createRoutes } from "../http";

export const fileRoutes = createRoutes();
