import type { ReactNode } from "react";
import { useNarrow } from "@/components/shell/layout";
import { lazyComponent } from "@/components/ui/lazy";
import { followAgent } from "./follow";
import { loadMonaco } from "./monaco";
import { tabPaths, useTabs } from "./tabs";
import { Welcome } from "./welcome";

/** Long enough for the page to have loaded and settled. */
const IDLE_DELAY_MS = 2000;

const Workbench = lazyComponent(async () => (await import("./workbench")).Workbench);

export function EditorArea(): ReactNode {
  const empty = useTabs(({ groups }) => groups.every(({ tabs }) => tabs.length === 0));
  return empty ? <Welcome /> : <Workbench />;
}

let prepared = false;

/** The editor is the heaviest part of the page. It is fetched on a sign that it will be wanted, or when the page is idle. */
function prepare(): void {
  if (prepared) return;
  prepared = true;
  // Opening a file tries again, and shows the failure.
  Promise.all([import("./workbench"), Workbench.preload(), loadMonaco()])
    .then(([workbench]) => workbench.prepareEditor())
    .catch(() => {});
}

/** Starting Monaco blocks the page for a moment, which must not fall among someone's keystrokes. */
function prepareWhenIdle(): void {
  let timer = setTimeout(prepare, IDLE_DELAY_MS);
  addEventListener(
    "keydown",
    () => {
      clearTimeout(timer);
      if (!prepared) timer = setTimeout(prepare, IDLE_DELAY_MS);
    },
    { capture: true },
  );
}

// A phone may be on a metered connection, and is mostly used for the chat.
if (!useNarrow.getState()) {
  if (tabPaths().size > 0) prepare();
  else prepareWhenIdle();
}
addEventListener("pointerover", ({ target }) => {
  if (!prepared && target instanceof Element && target.closest("[role=tree]")) prepare();
});
useTabs.subscribe(({ groups }) => !prepared && tabPaths(groups).size > 0 && prepare());
followAgent();
