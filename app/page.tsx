"use client";

import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { loadCatalog } from "@/components/i18n";

async function loadShell(): Promise<ComponentType> {
  await loadCatalog();
  return (await import("@/components/shell/shell")).Shell;
}

/** The shell's modules read the address, storage and language as they load, so they run in the browser only. */
const loading = typeof window === "undefined" ? null : loadShell();

export default function Page(): ReactNode {
  const [Shell, setShell] = useState<ComponentType | null>(null);
  useEffect(() => {
    void loading?.then((shell) => setShell(() => shell));
  }, []);
  return Shell && <Shell />;
}
