import clsx from "clsx";
import { CircleAlert, Info, LoaderCircle, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";

export function Spinner({ className }: { className?: string }): ReactNode {
  return <LoaderCircle className={clsx("size-3.5 shrink-0 motion-safe:animate-spin", className)} aria-hidden />;
}

export function Loading(): ReactNode {
  return (
    <div role="status" aria-label={t("Loading")} className="grid h-full min-h-16 place-items-center text-faint">
      <Spinner />
    </div>
  );
}

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  description?: string;
  /** Actions. */
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, description, children }: EmptyStateProps): ReactNode {
  return (
    <div className="flex h-full flex-col items-center justify-center gap-1.5 p-6 text-center">
      <Icon className="mb-1 size-6 text-faint" strokeWidth={1.5} aria-hidden />
      <p className="font-medium">{title}</p>
      {description && <p className="wrap-anywhere max-w-sm text-muted text-xs leading-relaxed">{description}</p>}
      {children && <div className="mt-2 flex flex-wrap justify-center gap-2">{children}</div>}
    </div>
  );
}

const TONES = {
  info: { icon: Info, box: "bg-accent-soft", ink: "text-accent" },
  warning: { icon: TriangleAlert, box: "bg-warning-soft", ink: "text-warning" },
  danger: { icon: CircleAlert, box: "bg-danger-soft", ink: "text-danger" },
};

interface CalloutProps {
  tone?: keyof typeof TONES;
  className?: string;
  children: ReactNode;
}

export function Callout({ tone = "info", className, children }: CalloutProps): ReactNode {
  const { icon: Icon, box, ink } = TONES[tone];
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={clsx("flex gap-2 rounded-lg px-3 py-2", box, className)}
    >
      <Icon className={clsx("mt-0.5 size-3.5 shrink-0", ink)} aria-hidden />
      <div className="wrap-anywhere min-w-0 flex-1">{children}</div>
    </div>
  );
}

/** Stands in for an answer that has not come. */
export function Unanswered({ error }: { error: { message: string } | null }): ReactNode {
  return error ? <Callout tone="danger">{error.message}</Callout> : <Loading />;
}

const BADGES = {
  neutral: "bg-hover text-muted",
  accent: "bg-accent-soft text-accent",
  success: "bg-success-soft text-success",
  warning: "bg-warning-soft text-warning",
  danger: "bg-danger-soft text-danger",
};

export function Badge({ tone = "neutral", children }: { tone?: keyof typeof BADGES; children: ReactNode }): ReactNode {
  return (
    <span className={clsx("shrink-0 whitespace-nowrap rounded-full px-2 py-px font-medium text-[11px]", BADGES[tone])}>
      {children}
    </span>
  );
}

/** `value` runs from 0 to 1. Null shows work of unknown length. */
export function ProgressBar({ value, label }: { value: number | null; label: string }): ReactNode {
  const percent = value === null ? undefined : Math.round(value * 100);
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={percent}
      className="h-1.5 overflow-hidden rounded-full bg-hover"
    >
      <div
        className={clsx(
          "h-full rounded-full bg-accent transition-[width]",
          value === null && "motion-safe:animate-pulse",
        )}
        style={{ width: `${percent ?? 100}%` }}
      />
    </div>
  );
}
