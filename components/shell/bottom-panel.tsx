import { X } from "lucide-react";
import { Tabs } from "radix-ui";
import type { ComponentType, ReactNode } from "react";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { Boundary } from "@/components/ui/error-boundary";
import { lazyComponent } from "@/components/ui/lazy";
import { type PanelTab, showPanel, togglePanel, useLayout, useNarrow } from "./layout";

const TABS: { id: PanelTab; title: string; View: ComponentType }[] = [
  {
    id: "terminal",
    title: t("Terminal"),
    View: lazyComponent(async () => (await import("@/components/terminal/terminal-panel")).TerminalPanel),
  },
  {
    id: "problems",
    title: t("Problems"),
    View: lazyComponent(async () => (await import("@/components/languages/problems-panel")).ProblemsPanel),
  },
];

export function BottomPanel(): ReactNode {
  const shown = useLayout((layout) => layout.panel);
  const narrow = useNarrow();
  return (
    <Tabs.Root
      value={shown}
      onValueChange={(id) => showPanel(id as PanelTab)}
      className="flex h-full flex-col bg-canvas"
    >
      <div className="flex h-8 shrink-0 items-center justify-between border-b pr-1.5 pl-1">
        <Tabs.List aria-label={t("Bottom panel")} className="flex h-full">
          {TABS.map(({ id, title }) => (
            <Tabs.Trigger
              key={id}
              value={id}
              className="-mb-px mx-2 border-transparent border-b-2 font-medium text-muted text-xs hover:text-fg data-[state=active]:border-accent data-[state=active]:text-fg"
            >
              {title}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {!narrow && <IconButton icon={X} size="sm" label={t("Hide panel")} keys="$mod+KeyJ" onClick={togglePanel} />}
      </div>
      {TABS.map(({ id, View }) => (
        <Tabs.Content key={id} value={id} tabIndex={-1} className="min-h-0 flex-1 outline-none">
          <Boundary>
            <View />
          </Boundary>
        </Tabs.Content>
      ))}
    </Tabs.Root>
  );
}
