import { useMutation } from "@tanstack/react-query";
import { useSubscription } from "@trpc/tanstack-react-query";
import clsx from "clsx";
import { CircleAlert, RotateCw } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { queryClient, trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Spinner } from "@/components/ui/states";
import type { PodProblem, PodReason, PodStatus } from "@/lib/pod-status";

const HEADLINES: Record<PodReason, string> = {
  unschedulable: t("No node can take the workspace's pod."),
  image: t("The image of the workspace's pod cannot be pulled."),
  volume: t("The workspace's volume is not available."),
  memory: t("The workspace's pod ran out of memory."),
  evicted: t("The workspace's pod was evicted."),
  ended: t("The workspace's pod stopped."),
  other: t("The workspace's pod could not be started."),
};

const TONES = {
  busy: "bg-accent-soft text-accent",
  warning: "bg-warning-soft text-warning",
  danger: "bg-danger-soft text-danger",
};

/** Says why the workspace's pod is not running, and that it was replaced. It covers nothing, so chats stay readable. */
export function PodBanner(): ReactNode {
  /** The loss that needs no telling: one from before this page, or one that was dismissed. */
  const [known, setKnown] = useState<number | null>();
  const hasFailed = useRef(false);
  const retry = useMutation(trpc.workspaces.startPod.mutationOptions());

  function onData({ state, lost }: PodStatus): void {
    setKnown((before) => (before === undefined ? (lost?.at ?? null) : before));
    if (state === "running" && hasFailed.current) void queryClient.invalidateQueries();
    if (state === "running" || state === "failed") hasFailed.current = state === "failed";
  }
  const { data: status } = useSubscription(trpc.workspaces.pod.subscriptionOptions({ workspaceId }, { onData }));
  if (!status) return null;

  const { state, problem, lost } = status;
  const news = lost && lost.at !== known ? lost : null;
  if (state === "failed") {
    return (
      <Bar tone="danger" problem={problem}>
        <Button
          needs="run"
          size="sm"
          icon={RotateCw}
          busy={retry.isPending}
          onClick={() => retry.mutate({ workspaceId })}
        >
          {t("Retry")}
        </Button>
      </Bar>
    );
  }
  if (state === "copying") return <Bar tone="busy" note={t("Copying the workspace's files to its volume…")} />;
  if (state === "starting" && problem) return <Bar tone="warning" problem={problem} note={t("Waiting…")} spins />;
  if (state === "starting") return <Bar tone="busy" problem={news} note={t("Starting the workspace's pod…")} />;
  if (!news) return null;
  return (
    <Bar tone="warning" problem={news} note={t("Its terminals and agents ended. Saved files are kept.")}>
      <Button size="sm" onClick={() => setKnown(news.at)}>
        {t("Dismiss")}
      </Button>
    </Bar>
  );
}

interface BarProps {
  tone: keyof typeof TONES;
  problem?: PodProblem | null;
  note?: string;
  spins?: boolean;
  children?: ReactNode;
}

function Bar({ tone, problem, note, spins = tone === "busy", children }: BarProps): ReactNode {
  return (
    <div
      role={tone === "danger" ? "alert" : "status"}
      className={clsx("flex shrink-0 items-center justify-center gap-2 border-b px-3 py-1 text-xs", TONES[tone])}
    >
      {spins ? <Spinner className="shrink-0" /> : <CircleAlert className="size-3.5 shrink-0" aria-hidden />}
      <p className="wrap-anywhere line-clamp-5 min-w-0" title={problem?.detail}>
        {problem && <strong className="font-medium">{HEADLINES[problem.reason]}</strong>} {problem?.detail} {note}
      </p>
      {children}
    </div>
  );
}
