import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The npm project that holds the pinned agents. */
export const agentsFolder = dirname(fileURLToPath(import.meta.url));

/** Where the other programs that tests take from conda-forge are. */
export const CONDA_BIN = join(agentsFolder, "../../.cache/grpcurl/bin");

export const CONDA_NODE = join(agentsFolder, "../../.cache/node24/bin/node");

/** A Node of version 22 or later, which Codex needs. */
export const modernNode = Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : CONDA_NODE;
