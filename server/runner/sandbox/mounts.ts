import { dirname } from "node:path";
import { contains } from "../confinement";

/** Paths are absolute and hold no symlinks. */
export interface View {
  writable: string[];
  readable: string[];
  /** Covered wherever one of the others would show them. What is listed inside one still shows. */
  hidden: string[];
}

export interface Mount {
  kind: "writable" | "readable" | "hidden";
  path: string;
}

/** The mounts that give a view, outermost first. */
export function planMounts(view: View): Mount[] {
  const wanted = new Map<string, Mount["kind"]>();
  for (const kind of ["readable", "hidden", "writable"] as const) for (const path of view[kind]) wanted.set(path, kind);
  const mounts: Mount[] = [];
  for (const [path, kind] of [...wanted].sort(([a], [b]) => a.length - b.length)) {
    const outer = mounts.findLast((mount) => contains(mount.path, path));
    if (kind !== "writable" && kind === (outer?.kind ?? "hidden")) continue;
    // A mount point cannot be renamed. Without these, moving a folder above would carry a protected one away from
    // its path, to be uncovered at the next start, and leave that path free for a forgery.
    if (outer?.kind === "writable") {
      for (const folder of foldersBetween(outer.path, path)) mounts.push({ kind: "writable", path: folder });
    }
    mounts.push({ kind, path });
  }
  return mounts;
}

function foldersBetween(outer: string, inner: string): string[] {
  const parent = dirname(inner);
  return parent === outer ? [] : [...foldersBetween(outer, parent), parent];
}
