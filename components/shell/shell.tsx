import { QueryClientProvider } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { Toaster } from "sonner";
import { boot } from "@/components/api/boot";
import { queryClient } from "@/components/api/client";
import { EditorStatus } from "@/components/editor/editor-status";
import { BranchStatus } from "@/components/git/branch-status";
import { ProblemsStatus } from "@/components/languages/problems-status";
import { Palette } from "@/components/palette/palette";
import { watchForAttention } from "@/components/sessions/attention";
import { DatabaseBanner } from "@/components/store/database-banner";
import { watchRights } from "@/components/team/watch-rights";
import { DialogHost } from "@/components/ui/dialog";
import { lazyComponent } from "@/components/ui/lazy";
import { bindShortcuts } from "./commands";
import { useLayout, useNarrow } from "./layout";
import { NarrowLayout } from "./narrow-layout";
import { OfflineBanner } from "./offline-banner";
import { preloadSearch } from "./sidebar";
import { useDark } from "./theme";
import { TitleBar } from "./title-bar";
import { WideLayout } from "./wide-layout";

const SettingsDialog = lazyComponent(
  async () => (await import("@/components/settings/settings-dialog")).SettingsDialog,
  null,
);

const PodBanner = lazyComponent(async () => (await import("@/components/workspaces/pod-banner")).PodBanner, null);

/** Long enough for the first paint and the first keystrokes to have the page to themselves. */
const PRELOAD_DELAY_MS = 1000;

watchForAttention();

export function Shell(): ReactNode {
  const narrow = useNarrow();
  const dark = useDark();
  const settings = useLayout((layout) => layout.settings);
  useEffect(bindShortcuts, []);
  useEffect(watchRights, []);
  useEffect(() => {
    // A failure here shows when the view is opened, which tries again.
    const timer = setTimeout(() => preloadSearch().catch(() => {}), PRELOAD_DELAY_MS);
    return () => clearTimeout(timer);
  }, []);
  return (
    <QueryClientProvider client={queryClient}>
      <div className="flex h-full flex-col">
        <TitleBar />
        <OfflineBanner />
        <DatabaseBanner />
        {boot.team?.pods && <PodBanner />}
        {narrow ? <NarrowLayout /> : <WideLayout />}
        {!narrow && (
          <footer className="flex h-6 shrink-0 items-center border-t px-1.5 text-muted text-xs">
            <BranchStatus />
            <ProblemsStatus />
            <span className="flex-1" />
            <EditorStatus />
          </footer>
        )}
      </div>
      <Palette />
      {settings && <SettingsDialog page={settings} />}
      <DialogHost />
      <Toaster
        className="font-sans!"
        theme={dark ? "dark" : "light"}
        position={narrow ? "top-center" : "bottom-left"}
        offset={36}
        closeButton
      />
    </QueryClientProvider>
  );
}
