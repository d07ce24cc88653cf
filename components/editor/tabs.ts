import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { workspaceId } from "@/components/api/boot";
import { movedPath } from "@/lib/documents/paths";

const MAX_GROUPS = 3;
const MAX_REMEMBERED_FILES = 50;

/** A file, a rendered Markdown or SVG file, or a view by its id. */
export type Tab = `${"file" | "preview" | "view"}:${string}`;

/** A tab that is not a file, such as a diff or the app preview. Opening the same id again replaces it. */
export interface View {
  id: string;
  title: string;
  icon: LucideIcon;
  component: ComponentType;
}

/** One side of a split. Only the last one left can be empty. */
export interface TabGroup {
  id: number;
  tabs: Tab[];
  /** The same tabs, most recently shown first. */
  order: Tab[];
}

interface Tabs {
  groups: TabGroup[];
  activeGroup: number;
  views: Record<string, View>;
  /** Paths, newest first. */
  recent: string[];
  closed: string[];
  /** A tab opened for the person rather than by them. The next such tab takes its place. */
  transient: Tab | null;
}

export const useTabs = create<Tabs>()(
  persist(
    (): Tabs => ({
      groups: [{ id: 0, tabs: [], order: [] }],
      activeGroup: 0,
      views: {},
      recent: [],
      closed: [],
      transient: null,
    }),
    {
      name: `tabs:${workspaceId}`,
      partialize: ({ groups, activeGroup, recent }) => ({
        ...tidy(
          groups.map((group) => without(group, (tab) => pathOfTab(tab) === null)),
          activeGroup,
        ),
        recent,
      }),
    },
  ),
);

/** A path, or a view's id. */
export function targetOf(tab: Tab): string {
  return tab.slice(tab.indexOf(":") + 1);
}

export function pathOfTab(tab: Tab | undefined): string | null {
  return tab && !tab.startsWith("view:") ? targetOf(tab) : null;
}

export function activeGroup({ groups, activeGroup } = useTabs.getState()): TabGroup {
  return groups.find(({ id }) => id === activeGroup) ?? (groups[0] as TabGroup);
}

export function activeTab(state = useTabs.getState()): Tab | undefined {
  return activeGroup(state).order[0];
}

export function tabPaths(groups = useTabs.getState().groups): Set<string> {
  return new Set(groups.flatMap(({ tabs }) => tabs.flatMap((tab) => pathOfTab(tab) ?? [])));
}

/** Shows a tab in a group. A new tab goes after the current one, unless `index` places it. */
export function showTab(
  tab: Tab,
  groupId = activeGroup().id,
  { index, activate = true }: { index?: number; activate?: boolean } = {},
): void {
  useTabs.setState(({ groups, recent, activeGroup }) => {
    const path = pathOfTab(tab);
    return {
      groups: groups.map((group) => {
        if (group.id !== groupId) return group;
        const place =
          index ?? (group.tabs.includes(tab) ? group.tabs.indexOf(tab) : group.tabs.indexOf(group.order[0] ?? tab) + 1);
        const { tabs, order } = without(group, (other) => other === tab);
        return { id: groupId, tabs: tabs.toSpliced(place, 0, tab), order: [tab, ...order] };
      }),
      activeGroup: activate ? groupId : activeGroup,
      recent: path === null ? recent : remember(recent, [path]),
    };
  });
}

/** The group to the right of the active one, made if there is room. The caller puts a tab in it. */
export function groupBeside(): number {
  const { groups } = useTabs.getState();
  const index = groups.indexOf(activeGroup());
  const existing = groups[index + 1] ?? (groups.length === MAX_GROUPS ? groups[index - 1] : undefined);
  if (existing) return existing.id;
  let id = 0;
  while (groups.some((group) => group.id === id)) id++;
  useTabs.setState({ groups: [...groups, { id, tabs: [], order: [] }] });
  return id;
}

export function moveTab(tab: Tab, from: number, to: number, index?: number): void {
  showTab(tab, to, { index });
  if (from !== to) removeTabs([tab], from);
}

/** Closes tabs without asking, in one group or in all. */
export function removeTabs(tabs: Tab[], groupId?: number): void {
  useTabs.setState((state) => {
    const left = state.groups.map((group) =>
      (groupId ?? group.id) === group.id ? without(group, (tab) => tabs.includes(tab)) : group,
    );
    const open = new Set(left.flatMap((group) => group.tabs));
    const gone = tabs.filter((tab) => !open.has(tab));
    return {
      ...tidy(left, state.activeGroup),
      views: Object.fromEntries(Object.entries(state.views).filter(([id]) => open.has(`view:${id}`))),
      closed: remember(
        state.closed,
        gone.flatMap((tab) => pathOfTab(tab) ?? []),
      ),
      transient: state.transient && open.has(state.transient) ? state.transient : null,
    };
  });
}

/** Makes a transient tab stay. */
export function keepTab(tab: Tab): void {
  if (useTabs.getState().transient === tab) useTabs.setState({ transient: null });
}

export function renameTabs(from: string, to: string): void {
  const rename = (path: string): string => movedPath(path, from, to) ?? path;
  const renameTab = (tab: Tab): Tab => {
    const path = pathOfTab(tab);
    return path === null ? tab : ((tab.slice(0, tab.indexOf(":") + 1) + rename(path)) as Tab);
  };
  useTabs.setState(({ groups, recent, closed }) => ({
    groups: groups.map(({ id, tabs, order }) => ({
      id,
      tabs: [...new Set(tabs.map(renameTab))],
      order: [...new Set(order.map(renameTab))],
    })),
    recent: [...new Set(recent.map(rename))],
    closed: closed.map(rename),
  }));
}

function without({ id, tabs, order }: TabGroup, drop: (tab: Tab) => boolean): TabGroup {
  return { id, tabs: tabs.filter((tab) => !drop(tab)), order: order.filter((tab) => !drop(tab)) };
}

function tidy(all: TabGroup[], active: number): Pick<Tabs, "groups" | "activeGroup"> {
  const groups = all.filter(({ tabs }) => tabs.length > 0);
  const last = groups.at(-1);
  if (!last) return { groups: [{ id: 0, tabs: [], order: [] }], activeGroup: 0 };
  return { groups, activeGroup: groups.some(({ id }) => id === active) ? active : last.id };
}

function remember(list: string[], paths: string[]): string[] {
  return [...new Set([...paths, ...list])].slice(0, MAX_REMEMBERED_FILES);
}
