"use client";

import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { loadCatalog } from "@/components/i18n";

/**
 * The shell's modules read the address, storage and language as they load, so they run in the browser only.
 * With the import inside this test, the build also leaves them out of the server-side render.
 */
const loading =
  typeof window === "undefined"
    ? null
    : loadCatalog().then(async (): Promise<ComponentType> => {
        const view = document.getElementById("boot")?.dataset.view;
        if (view === "entry") return (await import("@/components/team/entry-page")).EntryPage;
        if (view === "shared") return (await import("@/components/team/shared-page")).SharedPage;
        // Unlike `import()`, this puts the code among the page's first scripts, and still runs it only now.
        return require("@/components/shell/shell").Shell;
      });

export default function Page(): ReactNode {
  const [Shell, setShell] = useState<ComponentType | null>(null);
  useEffect(() => {
    void loading?.then((loaded) => setShell(() => loaded));
  }, []);
  return Shell && <Shell />;
}
