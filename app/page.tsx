"use client";

import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { loadCatalog } from "@/components/i18n";

/**
 * The shell's modules read the address, storage and language as they load, so they run in the browser only.
 * With the import inside this test, the build also leaves them out of the server-side render.
 */
const loading = typeof window === "undefined" ? null : loadCatalog().then(() => import("@/components/shell/shell"));

export default function Page(): ReactNode {
  const [Shell, setShell] = useState<ComponentType | null>(null);
  useEffect(() => {
    void loading?.then((loaded) => setShell(() => loaded.Shell));
  }, []);
  return Shell && <Shell />;
}
