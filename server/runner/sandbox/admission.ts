import { AppError } from "@/lib/errors";
import { contains } from "../confinement";

/** Where in the data folder a sandbox may work. */
const WORKING_DATA = /^\/(projects|worktrees|folders|cloning|mcp|agents)\/./;
const SYSTEM_FOLDER = /^\/(usr|etc|home|tmp|var)?$|^\/(proc|sys|dev|sandbox)(\/|$)/;

interface Surroundings {
  dataDir: string;
  serverHome: string | null;
  holdsProgram: boolean;
  /** A folder inside it that is on the server's PATH. */
  exposed?: string;
}

/** Refuses a folder that cannot be a workspace of a team. */
export function admitFolder(root: string, { dataDir, serverHome, holdsProgram, exposed }: Surroundings): void {
  const reasons: [applies: boolean, what: string][] = [
    [SYSTEM_FOLDER.test(root), "is a system folder"],
    [root === serverHome, "is the server's home folder"],
    [holdsProgram, "holds what the server itself runs"],
    [contains(dataDir, root) && !WORKING_DATA.test(root.slice(dataDir.length)), "belongs to the data folder"],
    [exposed !== undefined, `holds ${exposed}, which is on the server's PATH`],
  ];
  const what = reasons.find(([applies]) => applies)?.[1];
  if (what) throw new AppError("bad_request", `${root} ${what}, so it cannot be a workspace of a team.`);
}
