import { useEffect } from "react";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { ancestorsOf, joinPath, parentOf } from "@/lib/files";
import type { Listing } from "@/server/files/listing";
import { useTree } from "./store";

function store(folder: string, listing: Listing): void {
  useTree.setState(({ listings, expanded }) => {
    // A folder that is gone is forgotten, unless it was never seen: it may be on its way.
    const present = new Set(listing.folders.map((name) => joinPath(folder, name)));
    const known = new Set(listings.get(folder)?.folders.map((name) => joinPath(folder, name)));
    const kept = [...expanded].filter((path) => parentOf(path) !== folder || present.has(path) || !known.has(path));
    return {
      listings: new Map(listings).set(folder, listing),
      expanded: kept.length === expanded.size ? expanded : new Set(kept),
    };
  });
}

// Asked for as the page loads, the root arrives while the page is first drawn and not after.
const firstListing = api.files.folder.subscribe(
  { workspaceId, path: "" },
  {
    onData(listing) {
      firstListing.unsubscribe();
      if (!useTree.getState().listings.has("")) store("", listing);
    },
  },
);

/** While mounted, follows the root and every folder that is unfolded and in sight. */
export function useListings(): void {
  useEffect(() => {
    const subscriptions = new Map<string, { unsubscribe(): void }>();
    const follow = (path: string): { unsubscribe(): void } =>
      api.files.folder.subscribe(
        { workspaceId, path },
        {
          onData: (listing) => store(path, listing),
          onError: ({ message }) => store(path, { folders: [], files: [], links: [], problem: message }),
        },
      );
    const update = (): void => {
      const { expanded } = useTree.getState();
      const wanted = new Set(
        ["", ...expanded].filter((path) => ancestorsOf(path).every((above) => expanded.has(above))),
      );
      for (const [path, subscription] of subscriptions) {
        if (!wanted.has(path) && subscriptions.delete(path)) subscription.unsubscribe();
      }
      for (const path of wanted) if (!subscriptions.has(path)) subscriptions.set(path, follow(path));
    };
    update();
    const stop = useTree.subscribe((state, before) => state.expanded !== before.expanded && update());
    return () => {
      stop();
      for (const subscription of subscriptions.values()) subscription.unsubscribe();
    };
  }, []);
}
