import clsx from "clsx";
import type { ReactNode } from "react";
import { boot } from "@/components/api/boot";
import { t } from "@/components/i18n";
import "./colors.css";

const COLORS = 6;

type Named = { name: string };

/** Without accounts, a browser that has not named itself has the default name only on its own screen. */
export function peerName({ name }: Named): string {
  return !boot.team && name === boot.me.name ? t("Guest") : name;
}

/** Sets `--peer`. A name has the same colour everywhere, in every browser. */
export function peerClass({ name }: Named): string {
  return `peer-${[...name].reduce((sum, letter) => sum + (letter.codePointAt(0) ?? 0), 0) % COLORS}`;
}

/** Overlapping initials. They are decoration: whatever holds them gives the names. */
export function Avatars({
  people,
  max = 3,
  small,
}: {
  people: (Named & { id: string })[];
  max?: number;
  small?: boolean;
}): ReactNode {
  const circle = clsx(
    "grid shrink-0 place-items-center rounded-full font-semibold text-[10px] ring-2 ring-panel",
    small ? "h-4.5 min-w-4.5" : "h-5.5 min-w-5.5",
  );
  return (
    <span className="flex -space-x-0.5" aria-hidden>
      {people.slice(0, max).map((person) => (
        <span key={person.id} className={clsx(circle, peerClass(person), "bg-(--peer) text-white")}>
          {[...peerName(person)][0]?.toUpperCase()}
        </span>
      ))}
      {people.length > max && <span className={clsx(circle, "bg-raised px-1 text-muted")}>+{people.length - max}</span>}
    </span>
  );
}
