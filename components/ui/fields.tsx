import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

const CONTROL = "w-full min-w-0 rounded-md border border-line-strong bg-canvas px-2.5 text-sm disabled:opacity-50";

export function Input({ className, ...props }: ComponentProps<"input">): ReactNode {
  return <input spellCheck={false} autoComplete="off" className={clsx(CONTROL, "h-8", className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return <textarea className={clsx(CONTROL, "py-1.5", className)} {...props} />;
}

export function Select({ className, ...props }: ComponentProps<"select">): ReactNode {
  return <select className={clsx(CONTROL, "h-8", className)} {...props} />;
}

export function Checkbox({ label, ...props }: ComponentProps<"input"> & { label: ReactNode }): ReactNode {
  return (
    <label className="flex items-center gap-2">
      <input type="checkbox" className="size-4 shrink-0 accent-accent" {...props} />
      {label}
    </label>
  );
}

/** Labels the one control inside it. */
export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid content-start gap-1">
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label className="grid gap-1">
        <span className="font-medium text-xs">{label}</span>
        {children}
      </label>
      {hint && <p className="text-muted text-xs">{hint}</p>}
    </div>
  );
}
