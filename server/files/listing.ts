import { setTimeout as delay } from "node:timers/promises";
import { AppError } from "@/lib/errors";
import { latest } from "@/lib/latest";
import type { Runner } from "@/server/runner/types";

const MAX_LISTED_ENTRIES = 100_000;
/** How long a folder is left alone after a listing, for each entry: a second for the largest. */
const REST_MS_PER_ENTRY = 0.01;

/** A folder as the tree shows it: names in natural order, without `.git`. */
export interface Listing {
  folders: string[];
  files: string[];
  /** Those of the above that are symlinks. */
  links: string[];
  /** Why it is empty or incomplete. */
  problem: string | null;
}

let collator: Intl.Collator | undefined;

async function readListing(runner: Runner, folder: string): Promise<Listing> {
  const listing: Listing = { folders: [], files: [], links: [], problem: null };
  try {
    const entries = (await runner.files.list(folder)).filter(({ name }) => name !== ".git");
    for (const { name, kind, symlink } of entries.slice(0, MAX_LISTED_ENTRIES)) {
      listing[kind === "folder" ? "folders" : "files"].push(name);
      if (symlink) listing.links.push(name);
    }
    if (entries.length > MAX_LISTED_ENTRIES) listing.problem = "Only 100,000 of this folder's entries are shown.";
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    listing.problem = error.message;
  }
  collator ??= new Intl.Collator("en", { numeric: true });
  listing.folders.sort(collator.compare);
  listing.files.sort(collator.compare);
  return listing;
}

/** Yields the folder now, and again whenever its entries differ. */
export async function* liveListing(runner: Runner, folder: string, signal?: AbortSignal): AsyncGenerator<Listing> {
  let sent = "";
  const read = (): Promise<Listing> => readListing(runner, folder);
  for await (const listing of latest(read, (notify) => runner.watch(folder, notify, { entriesOnly: true }), signal)) {
    const text = JSON.stringify(listing);
    if (text !== sent) yield listing;
    sent = text;
    // A large folder that keeps changing must not take all of the server's time.
    await delay((listing.folders.length + listing.files.length) * REST_MS_PER_ENTRY);
  }
}
