import "./editor.css";
import { Columns2, Footprints } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { t } from "@/components/i18n";
import { useNarrow } from "@/components/shell/layout";
import { IconButton } from "@/components/ui/button";
import { Boundary } from "@/components/ui/error-boundary";
import { warmUp } from "./editors";
import { FilePane, LoadedCodeEditor } from "./file-pane";
import { splitTab } from "./open";
import { togglePreference, usePreferences } from "./options";
import { TabStrip } from "./tab-strip";
import { pathOfTab, type TabGroup, targetOf, useTabs } from "./tabs";

/** Does ahead of time what the first file would otherwise wait for. */
export async function prepareEditor(): Promise<void> {
  await LoadedCodeEditor.preload();
  warmUp();
}

export function Workbench(): ReactNode {
  const groups = useTabs((tabs) => tabs.groups);
  const narrow = useNarrow();
  return (
    <Group key={String(narrow)} orientation={narrow ? "vertical" : "horizontal"}>
      {groups.map((group, index) => (
        <Fragment key={group.id}>
          {index > 0 && (
            <Separator
              aria-label={t("Resize editors")}
              className={`${narrow ? "h-px" : "w-px"} bg-line outline-none focus-visible:bg-accent data-[separator=active]:bg-accent data-[separator=hover]:bg-accent`}
            />
          )}
          <Panel id={`editors-${group.id}`} minSize={100}>
            <EditorGroup group={group} number={index + 1} last={index === groups.length - 1} />
          </Panel>
        </Fragment>
      ))}
    </Group>
  );
}

function EditorGroup({ group, number, last }: { group: TabGroup; number: number; last: boolean }): ReactNode {
  const views = useTabs((tabs) => tabs.views);
  const follow = usePreferences((preferences) => preferences.follow);
  const narrow = useNarrow();
  const [shown] = group.order;
  const path = pathOfTab(shown);
  const activate = (): void => {
    if (useTabs.getState().activeGroup !== group.id) useTabs.setState({ activeGroup: group.id });
  };
  return (
    <section
      aria-label={t("Editor group {number}", { number })}
      className="flex h-full flex-col overflow-hidden"
      onFocusCapture={activate}
      onPointerDownCapture={activate}
    >
      <div className="flex shrink-0 bg-panel shadow-[inset_0_-1px_var(--line)]">
        <TabStrip group={group} />
        <div className="flex items-center gap-0.5 px-1.5">
          {last && (
            <IconButton
              icon={Footprints}
              label={t("Follow the Agent")}
              pressed={follow}
              onClick={() => togglePreference("follow")}
            />
          )}
          {shown && !narrow && (
            <IconButton
              icon={Columns2}
              label={t("Split Right")}
              keys="$mod+Backslash"
              onClick={() => splitTab(shown, group.id)}
            />
          )}
        </div>
      </div>
      {shown && path !== null && (
        <Boundary key={shown}>
          <FilePane groupId={group.id} path={path} preview={shown.startsWith("preview:")} />
        </Boundary>
      )}
      {/* A hidden view stays mounted, so that a previewed app keeps its state. */}
      {group.tabs.toSorted().map((tab) => {
        const view = pathOfTab(tab) === null && views[targetOf(tab)];
        return (
          view && (
            <div key={tab} hidden={tab !== shown} className="min-h-0 flex-1">
              <Boundary>
                <view.component />
              </Boundary>
            </div>
          )
        );
      })}
    </section>
  );
}
