import type { ReactNode } from "react";

/** The title row of a sidebar view. Its children are the view's actions. */
export function ViewHeader({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="flex h-9 shrink-0 items-center gap-0.5 pr-1.5 pl-3">
      <h2 className="mr-auto truncate font-semibold text-muted text-xs">{title}</h2>
      {children}
    </div>
  );
}

interface SettingsSectionProps {
  title: string;
  description?: string;
  action?: ReactNode;
  children: ReactNode;
}

export function SettingsSection({ title, description, action, children }: SettingsSectionProps): ReactNode {
  return (
    <section className="mb-7 grid grid-cols-1 gap-3 last:mb-0">
      <div className="flex items-start gap-3">
        <div className="mr-auto">
          <h3 className="font-semibold text-base">{title}</h3>
          {description && <p className="mt-0.5 text-muted text-xs leading-relaxed">{description}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

/** An item of the status bar. */
export function StatusItem({
  label,
  onClick,
  children,
}: {
  label: string;
  onClick(): void;
  children: ReactNode;
}): ReactNode {
  return (
    <button
      type="button"
      title={label}
      onClick={onClick}
      className="flex h-full items-center gap-1 whitespace-nowrap px-2 hover:bg-hover hover:text-fg [&_svg]:size-3.5"
    >
      <span className="sr-only">{label}</span>
      {children}
    </button>
  );
}
