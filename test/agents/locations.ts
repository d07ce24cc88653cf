import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

/** The npm project that holds the pinned agents. */
export const agentsFolder = dirname(fileURLToPath(import.meta.url));
