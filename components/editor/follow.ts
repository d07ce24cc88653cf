import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { currentSession, useOpenSession } from "@/components/session/store";
import type { SessionState, ToolPart } from "@/lib/session/types";
import { patchLines } from "@/lib/text/patch";
import { usePreferences } from "./options";
import { useActiveEditor, useReveal } from "./state";
import { activeGroup, groupBeside, removeTabs, showTab, type Tab, useTabs } from "./tabs";

/** While following is on, shows each file that the open session's agent reads or changes. */
export function followAgent(): void {
  let last = latestStep(currentSession());
  useOpenSession.subscribe(({ session }, previous) => {
    const step = latestStep(session);
    const live = session?.head.id === previous.session?.head.id && previous.session?.head.phase !== "idle";
    if (live && step && step.id !== last?.id && usePreferences.getState().follow) show(step).catch(() => {});
    last = step;
  });
}

function latestStep(session: SessionState | null): ToolPart | undefined {
  return session?.turns
    .at(-1)
    ?.parts.findLast(
      (part): part is ToolPart =>
        part.type === "tool" &&
        part.status === "completed" &&
        (part.diffs.length > 0 || (["read", "edit"].includes(part.kind) && part.locations.length > 0)),
    );
}

async function show({ diffs, locations }: ToolPart): Promise<void> {
  const diff = diffs.findLast(({ change }) => change !== "delete");
  const path = (diff ?? locations[0])?.path;
  // A tool may name a folder, or a file outside the workspace.
  if (!path || !(await api.files.exist.query({ workspaceId, paths: [path] }))[0]) return;

  const lines = patchLines(diff?.patch.text ?? "");
  const changed = lines.filter(({ kind }) => kind === "added").map(({ number }) => number);
  const line = changed[0] ?? lines.find(({ kind }) => kind === "removed")?.number ?? locations[0]?.line;

  // The keyboard and the text under it stay with a person who is typing.
  const active = useActiveEditor.getState();
  const typing = active?.editor.hasWidgetFocus();
  if (typing && active?.path === path) return;
  const ownGroup = activeGroup().id;
  const groupId = typing ? groupBeside() : ownGroup;

  const tab: Tab = `file:${path}`;
  const { groups, transient } = useTabs.getState();
  const wasOpen = groups.some(({ tabs }) => tabs.includes(tab));
  showTab(tab, groupId, { activate: !typing });
  if (!wasOpen) {
    if (transient) removeTabs([transient]);
    useTabs.setState({ transient: tab });
  }
  // An open file has marked these lines itself, where unsaved typing may have moved them.
  useReveal.setState({ groupId, path, line, focus: false, changed: wasOpen ? [] : changed }, true);
}
