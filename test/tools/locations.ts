import { join } from "node:path";

/** The programs that tests take from conda-forge: a folder in `.cache` for each list of pinned packages. */
export const TOOLS = {
  node24: ["nodejs=24.16.0"],
  grpcurl: ["grpcurl=1.9.3"],
  kubernetes: ["kubernetes-server=1.34.3", "etcd=3.4.16", "kubernetes-helm=4.2.0", "tini=0.19.0"],
};

export type Tool = keyof typeof TOOLS;

export function toolFolder(tool: Tool): string {
  return join(import.meta.dirname, "../../.cache", tool);
}

export function toolProgram(tool: Tool, program: string): string {
  return join(toolFolder(tool), "bin", program);
}

/** A Node of version 22 or later, which Codex needs. */
export const modernNode =
  Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : toolProgram("node24", "node");
