import clsx from "clsx";
import { ChevronDown, Circle, CircleCheck, CircleDot, ListChecks } from "lucide-react";
import { type ReactNode, useState } from "react";
import { t } from "@/components/i18n";
import { useSession } from "@/components/session/store";

const STEPS = {
  pending: { icon: Circle, label: t("To do"), ink: "text-faint" },
  in_progress: { icon: CircleDot, label: t("In progress"), ink: "text-accent" },
  completed: { icon: CircleCheck, label: t("Done"), ink: "text-success" },
};

export function PlanPanel(): ReactNode {
  const plan = useSession((session) => session?.head.plan);
  const [open, setOpen] = useState(false);
  if (!plan?.length) return null;
  const done = plan.filter(({ status }) => status === "completed").length;
  const current =
    plan.find(({ status }) => status === "in_progress") ?? plan.find(({ status }) => status === "pending");
  return (
    <section aria-label={t("Plan")} className="rounded-lg border bg-panel">
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
        className="flex h-8 w-full items-center gap-2 rounded-lg px-3 text-left"
      >
        <ListChecks className="size-3.5 shrink-0 text-muted" aria-hidden />
        <span className="shrink-0 font-medium">{t("Plan")}</span>
        <span className="min-w-0 flex-1 truncate text-muted">{!open && current?.content}</span>
        <span className="shrink-0 text-faint text-xs tabular-nums">
          {t("{done} of {total}", { done, total: plan.length })}
        </span>
        <ChevronDown className={clsx("size-3.5 shrink-0 text-faint", !open && "rotate-180")} aria-hidden />
      </button>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a long plan must scroll by keyboard
        <ol tabIndex={0} className="grid max-h-[30dvh] gap-1.5 overflow-y-auto px-3 pb-2.5">
          {plan.map(({ content, status }, index) => {
            const { icon: Icon, label, ink } = STEPS[status];
            return (
              // biome-ignore lint/suspicious/noArrayIndexKey: steps have no ids
              <li key={index} className={clsx("wrap-anywhere flex gap-2", status === "completed" && "text-muted")}>
                <Icon role="img" aria-label={label} className={clsx("mt-0.5 size-3.5 shrink-0", ink)} />
                {content}
              </li>
            );
          })}
        </ol>
      )}
    </section>
  );
}
