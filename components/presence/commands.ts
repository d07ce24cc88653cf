import { t } from "@/components/i18n";
import type { Command } from "@/components/shell/command";
import { peerName } from "./avatar";
import { follow, useFollowing } from "./follow";
import { peopleIn, useVisitors } from "./store";

/** They depend on who is here. */
export function presenceCommands(): Command[] {
  return [
    ...peopleIn(useVisitors.getState()).map(({ person }) => ({
      id: `presence.follow.${person.id}`,
      title: t("Follow {name}", { name: peerName(person) }),
      when: () => useFollowing.getState() !== person.id,
      run: () => follow(person.id),
    })),
    {
      id: "presence.stopFollowing",
      title: t("Stop Following"),
      when: () => useFollowing.getState() !== null,
      run: () => follow(null),
    },
  ];
}
