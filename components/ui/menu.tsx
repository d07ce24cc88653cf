import clsx from "clsx";
import { Check, type LucideIcon } from "lucide-react";
import { ContextMenu as Context, DropdownMenu as Dropdown } from "radix-ui";
import type { ReactElement, ReactNode } from "react";
import { can } from "@/components/api/boot";
import type { Right } from "@/lib/team";
import { formatKeys } from "./keys";

export interface MenuAction {
  label: string;
  run(): void;
  description?: string;
  icon?: LucideIcon;
  keys?: string;
  /** Makes it one of a set of choices. */
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  /** It is left out for someone without this right. */
  needs?: Right;
}

export type MenuItem = MenuAction | { heading: string } | "separator" | false | null;

export const POPUP = "z-50 rounded-lg border bg-raised text-sm shadow-popup";
const CONTENT = `${POPUP} max-h-(--radix-popper-available-height) min-w-44 max-w-[min(22rem,94vw)] overflow-y-auto p-1 outline-none`;

interface MenuProps {
  /** A function is called when the menu opens. */
  items: MenuItem[] | (() => MenuItem[]);
  /** The trigger. It must pass its props on to a DOM element. */
  children: ReactElement;
}

/** An action that moved the focus, such as into a rename box, keeps it there. */
function keepMovedFocus(event: Event): void {
  if (document.activeElement !== document.body) event.preventDefault();
}

export function Menu({ items, children, align = "start" }: MenuProps & { align?: "start" | "end" }): ReactNode {
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{children}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className={CONTENT}
          onCloseAutoFocus={keepMovedFocus}
        >
          <Items kit={Dropdown} items={items} />
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

export function ContextMenu({ items, children }: MenuProps): ReactNode {
  return (
    <Context.Root modal={false}>
      <Context.Trigger asChild>{children}</Context.Trigger>
      <Context.Portal>
        <Context.Content collisionPadding={8} className={CONTENT} onCloseAutoFocus={keepMovedFocus}>
          <Items kit={Context} items={items} />
        </Context.Content>
      </Context.Portal>
    </Context.Root>
  );
}

type Kit = Pick<typeof Dropdown | typeof Context, "Item" | "Label" | "Separator">;

function Items({ kit, items }: { kit: Kit; items: MenuProps["items"] }): ReactNode {
  const allowed = (typeof items === "function" ? items() : items).filter(
    (item) => item && !(typeof item === "object" && "needs" in item && item.needs && !can(item.needs)),
  );
  const isStray = (index: number): boolean =>
    allowed[index] === "separator" && (index === 0 || (allowed[index + 1] ?? "separator") === "separator");
  return allowed
    .filter((_, index) => !isStray(index))
    .map((item, position) => (
      // biome-ignore lint/suspicious/noArrayIndexKey: separators have nothing else to go by
      <Item key={position} kit={kit} item={item} />
    ));
}

function Item({ kit, item }: { kit: Kit; item: MenuItem }): ReactNode {
  if (!item) return null;
  if (item === "separator") return <kit.Separator className="-mx-1 my-1 h-px bg-line" />;
  if ("heading" in item)
    return <kit.Label className="px-2 pt-1.5 pb-1 font-medium text-faint text-xs">{item.heading}</kit.Label>;
  return (
    <kit.Item
      {...(item.checked === undefined ? {} : { role: "menuitemradio", "aria-checked": item.checked })}
      disabled={item.disabled}
      onSelect={() => item.run()}
      className={clsx(
        "flex cursor-pointer select-none items-start gap-2 rounded-md px-2 py-1.5 outline-none data-disabled:cursor-default data-highlighted:bg-hover data-disabled:opacity-45",
        item.danger && "text-danger",
      )}
    >
      {item.icon && (
        <item.icon className={clsx("mt-0.5 size-3.5 shrink-0", !item.danger && "text-muted")} aria-hidden />
      )}
      <span className="min-w-0 flex-1">
        <span className="block truncate">{item.label}</span>
        {item.description && <span className="block text-muted text-xs">{item.description}</span>}
      </span>
      {item.keys && (
        <span className="mt-px pl-4 text-faint text-xs" aria-hidden>
          {formatKeys(item.keys)}
        </span>
      )}
      {item.checked && <Check className="mt-0.5 size-3.5 shrink-0 text-accent" aria-hidden />}
    </kit.Item>
  );
}
