import {
  BookOpen,
  Bot,
  Braces,
  Brain,
  ChartColumn,
  CircleUser,
  ClipboardList,
  Code,
  Contact,
  KeyRound,
  type LucideIcon,
  Plug,
  Puzzle,
  ScrollText,
  Settings2,
  Shapes,
  ShieldCheck,
  UserKey,
  Users,
} from "lucide-react";
import { Tabs } from "radix-ui";
import type { ComponentType, ReactNode } from "react";
import { AgentTypesSettings } from "@/components/agent-types/agent-types-settings";
import { PromptsSettings } from "@/components/agent-types/prompts-settings";
import { AgentsSettings } from "@/components/agents/agents-settings";
import { boot, can } from "@/components/api/boot";
import { AuditSettings } from "@/components/audit/audit-settings";
import { EditorSettings } from "@/components/editor/editor-settings";
import { GuidanceSettings } from "@/components/guidance/guidance-settings";
import { t } from "@/components/i18n";
import { LanguagesSettings } from "@/components/languages/languages-settings";
import { McpSettings } from "@/components/mcp/mcp-settings";
import { MemorySettings } from "@/components/memory/memory-settings";
import { PluginsSettings } from "@/components/plugins/plugins-settings";
import { PolicySettings } from "@/components/policy/policy-settings";
import { OwnKeysSettings } from "@/components/providers/own-keys";
import { ProvidersSettings } from "@/components/providers/providers-settings";
import { closeSettings, openSettings, type SettingsPage, useNarrow } from "@/components/shell/layout";
import { AccountSettings } from "@/components/team/account-settings";
import { MembersSettings } from "@/components/team/members-settings";
import { PeopleSettings } from "@/components/team/people-settings";
import { Dialog } from "@/components/ui/dialog";
import { Boundary } from "@/components/ui/error-boundary";
import { lazyComponent } from "@/components/ui/lazy";
import type { Right } from "@/lib/team";
import { GeneralSettings } from "./general-settings";

const UsageSettings = lazyComponent(async () => (await import("@/components/usage/usage-settings")).UsageSettings);

interface Section {
  id: SettingsPage;
  title: string;
  icon: LucideIcon;
  Page: ComponentType;
  needs?: Right;
  /** Only on a team's server. */
  team?: boolean;
}

const SECTIONS: Section[] = [
  { id: "general", title: t("General"), icon: Settings2, Page: GeneralSettings },
  { id: "account", title: t("Account"), icon: CircleUser, Page: AccountSettings, team: true },
  { id: "members", title: t("Members"), icon: Users, Page: MembersSettings, team: true },
  { id: "people", title: t("People"), icon: Contact, Page: PeopleSettings, team: true, needs: "admin" },
  { id: "editor", title: t("Editor"), icon: Code, Page: EditorSettings },
  { id: "providers", title: t("Models"), icon: KeyRound, Page: ProvidersSettings, needs: "admin" },
  { id: "keys", title: t("Your keys"), icon: UserKey, Page: OwnKeysSettings, team: true },
  { id: "usage", title: t("Usage"), icon: ChartColumn, Page: UsageSettings },
  { id: "agents", title: t("Agents"), icon: Bot, Page: AgentsSettings, needs: "admin" },
  { id: "agent-types", title: t("Agent types"), icon: Shapes, Page: AgentTypesSettings, needs: "admin" },
  { id: "prompts", title: t("Prompts"), icon: ScrollText, Page: PromptsSettings, needs: "admin" },
  { id: "guidance", title: t("Rules and skills"), icon: BookOpen, Page: GuidanceSettings },
  { id: "memory", title: t("Memory"), icon: Brain, Page: MemorySettings },
  { id: "policy", title: t("Guard"), icon: ShieldCheck, Page: PolicySettings, needs: "run" },
  { id: "mcp", title: t("MCP servers"), icon: Plug, Page: McpSettings, needs: "run" },
  { id: "languages", title: t("Language servers"), icon: Braces, Page: LanguagesSettings, needs: "run" },
  { id: "plugins", title: t("Plugins"), icon: Puzzle, Page: PluginsSettings, needs: "admin" },
  { id: "audit", title: t("Audit log"), icon: ClipboardList, Page: AuditSettings, needs: "admin" },
];
const PAGES = SECTIONS.filter(({ needs, team }) => (!needs || can(needs)) && (!team || boot.team));

export function SettingsDialog({ page }: { page: SettingsPage }): ReactNode {
  const narrow = useNarrow();
  return (
    <Dialog title={t("Settings")} size="lg" bare onClose={closeSettings}>
      <Tabs.Root
        value={PAGES.some(({ id }) => id === page) ? page : "general"}
        onValueChange={(id) => openSettings(id as SettingsPage)}
        orientation={narrow ? "horizontal" : "vertical"}
        className="flex h-full data-[orientation=horizontal]:flex-col"
      >
        <Tabs.List className="flex shrink-0 gap-0.5 overflow-auto bg-panel p-2 data-[orientation=vertical]:w-48 data-[orientation=vertical]:flex-col data-[orientation=vertical]:border-r data-[orientation=horizontal]:border-b">
          {PAGES.map(({ id, title, icon: Icon }) => (
            <Tabs.Trigger
              key={id}
              value={id}
              className="flex h-8 shrink-0 items-center gap-2 whitespace-nowrap rounded-md px-2.5 text-muted hover:bg-hover data-[state=active]:bg-selected data-[state=active]:text-fg"
            >
              <Icon className="size-4" strokeWidth={1.75} aria-hidden />
              {title}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        {PAGES.map(({ id, Page }) => (
          <Tabs.Content key={id} value={id} className="min-h-0 min-w-0 flex-1 overflow-y-auto p-5">
            <Boundary>
              <Page />
            </Boundary>
          </Tabs.Content>
        ))}
      </Tabs.Root>
    </Dialog>
  );
}
