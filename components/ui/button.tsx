import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { can } from "@/components/api/boot";
import type { Right } from "@/lib/team";
import { formatKeys } from "./keys";
import { Spinner } from "./states";

const VARIANTS = {
  primary: "bg-accent text-on-accent hover:brightness-110",
  secondary: "border border-line-strong bg-raised hover:bg-hover",
  ghost: "text-muted hover:bg-hover hover:text-fg",
  danger: "bg-danger text-on-accent hover:brightness-110",
};

const BASE =
  "inline-flex shrink-0 items-center justify-center rounded-md disabled:pointer-events-none disabled:opacity-45";

interface ButtonProps extends ComponentProps<"button"> {
  variant?: keyof typeof VARIANTS;
  size?: "sm" | "md";
  icon?: LucideIcon;
  /** Shows a spinner and disables the button. */
  busy?: boolean;
  /** It is left out for someone without this right. */
  needs?: Right;
}

export function Button({
  variant = "secondary",
  size = "md",
  icon: Icon,
  busy,
  needs,
  disabled,
  className,
  children,
  ...props
}: ButtonProps): ReactNode {
  if (needs && !can(needs)) return null;
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(
        BASE,
        "gap-1.5 whitespace-nowrap font-medium",
        size === "sm" ? "h-6.5 px-2 text-xs pointer-coarse:h-8" : "h-8 px-3 text-sm",
        VARIANTS[variant],
        className,
      )}
      {...props}
    >
      {busy ? <Spinner /> : Icon && <Icon className="size-3.5" aria-hidden />}
      {children}
    </button>
  );
}

interface IconButtonProps extends ComponentProps<"button"> {
  icon: LucideIcon;
  /** Its accessible name and tooltip. */
  label: string;
  keys?: string;
  size?: "sm" | "md";
  /** For a toggle: whether it is on. */
  pressed?: boolean;
  /** It is left out for someone without this right. */
  needs?: Right;
}

export function IconButton({
  icon: Icon,
  label,
  keys,
  size = "md",
  pressed,
  needs,
  className,
  ...props
}: IconButtonProps): ReactNode {
  if (needs && !can(needs)) return null;
  return (
    <button
      type="button"
      aria-label={label}
      aria-pressed={pressed}
      title={keys ? `${label} (${formatKeys(keys)})` : label}
      className={clsx(
        BASE,
        size === "sm" ? "size-6" : "size-7 pointer-coarse:size-9",
        pressed ? "bg-selected text-accent" : VARIANTS.ghost,
        className,
      )}
      {...props}
    >
      <Icon className={size === "sm" ? "size-3.5" : "size-4"} aria-hidden />
    </button>
  );
}
