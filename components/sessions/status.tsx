import clsx from "clsx";
import { CircleAlert, CircleCheck, CircleStop, Hand } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Spinner } from "@/components/ui/states";
import type { SessionSummary } from "@/lib/session/types";

const STATUSES = {
  working: { text: t("Working"), ink: "text-accent", icon: <Spinner className="size-3!" /> },
  waiting: { text: t("Needs your answer"), ink: "text-warning", icon: <Hand className="size-3" aria-hidden /> },
  failed: { text: t("Failed"), ink: "text-danger", icon: <CircleAlert className="size-3" aria-hidden /> },
  done: { text: t("Finished"), ink: "text-muted", icon: <CircleCheck className="size-3 text-success" aria-hidden /> },
  stopped: { text: t("Stopped"), ink: "text-muted", icon: <CircleStop className="size-3" aria-hidden /> },
};

/** An idle session shows none, unless it was given a task. */
export function Status({ session: { status, task } }: { session: SessionSummary }): ReactNode {
  const shown = status === "idle" ? task?.ending : status;
  if (!shown) return null;
  const { text, ink, icon } = STATUSES[shown];
  return (
    <span className={clsx("flex shrink-0 items-center gap-1", ink)}>
      {icon}
      {text}
    </span>
  );
}
