import { X } from "lucide-react";
import type { ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { t } from "@/components/i18n";
import { useNarrow } from "@/components/shell/layout";
import { Menu, type MenuItem } from "@/components/ui/menu";
import type { Visitor } from "@/lib/presence";
import { Avatars, peerClass, peerName } from "./avatar";
import { follow, useFollowing } from "./follow";
import { peopleIn, useVisitors } from "./store";

function whereIs(visitor: Visitor): string {
  const { workspaceName, sessionId, sessionTitle, file, terminalId } = visitor;
  const parts = [
    visitor.workspaceId !== workspaceId && workspaceName,
    sessionId !== null && (sessionTitle || t("New session")),
    file,
    terminalId !== null && t("Terminal"),
  ];
  return parts.filter(Boolean).join(" · ") || (workspaceName ?? "");
}

/** Who else is here, for the title bar. Choosing someone follows them. */
export function PeopleMenu(): ReactNode {
  const visitors = peopleIn(useVisitors());
  const following = useFollowing();
  const narrow = useNarrow();
  if (visitors.length === 0) return null;
  const leader = visitors.find(({ person }) => person.id === following)?.person;
  const label = t("Here now: {names}", { names: visitors.map(({ person }) => peerName(person)).join(", ") });
  const items: MenuItem[] = [
    { heading: t("Choose someone to follow") },
    ...visitors.map((visitor) => ({
      label: peerName(visitor.person),
      description: whereIs(visitor),
      checked: visitor.person === leader,
      run: () => follow(visitor.person === leader ? null : visitor.person.id),
    })),
  ];
  return (
    <div className="mr-1 flex min-w-0 items-center gap-1">
      {leader && (
        <button
          type="button"
          aria-label={t("Following {name}", { name: peerName(leader) })}
          title={t("Stop Following")}
          onClick={() => follow(null)}
          className={`${peerClass(leader)} flex h-6 min-w-0 max-w-40 items-center gap-1 rounded-full bg-(--peer) pr-1.5 pl-2.5 font-medium text-white text-xs max-[820px]:max-w-24`}
        >
          <span className="truncate">
            {narrow ? peerName(leader) : t("Following {name}", { name: peerName(leader) })}
          </span>
          <X className="size-3 shrink-0" aria-hidden />
        </button>
      )}
      <Menu items={items} align="end">
        <button type="button" aria-label={label} title={label} className="h-7 shrink-0 rounded-md px-1 hover:bg-hover">
          <Avatars people={visitors.map(({ person }) => person)} />
        </button>
      </Menu>
    </div>
  );
}
