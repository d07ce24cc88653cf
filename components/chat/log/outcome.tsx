import { CircleStop, Play, RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { useBusy } from "@/components/session/store";
import { Button } from "@/components/ui/button";
import { lazyComponent } from "@/components/ui/lazy";
import { Callout } from "@/components/ui/states";
import type { Turn } from "@/lib/session/types";
import { askToContinue, resend } from "../turn-actions";
import { isShown } from "./rows";

const AgentFix = lazyComponent(async () => (await import("@/components/agents/agent-fix")).AgentFix, null);

const CUT_SHORT = {
  interrupted: t("The server went down during this turn. Everything up to here was kept."),
  max_tokens: t("The reply reached the model's length limit."),
  max_turns: t("The agent reached its limit of tool rounds."),
  loop: t("The agent was repeating itself and was stopped."),
  refused: t("The model declined to answer."),
};

/** Why a turn did not complete. The last turn also offers the way on. */
export function OutcomeView({ turn, last }: { turn: Turn; last: boolean }): ReactNode {
  const { outcome } = turn;
  if (!outcome || outcome.reason === "completed") return null;
  if (outcome.reason === "stopped") {
    return (
      <p className="flex items-center gap-2 text-muted">
        <CircleStop className="size-3.5 text-faint" aria-hidden />
        {t("Stopped")}
      </p>
    );
  }
  if (outcome.reason !== "failed") {
    return (
      <Callout tone="warning">
        <p>{CUT_SHORT[outcome.reason]}</p>
        {last && outcome.reason !== "refused" && outcome.reason !== "loop" && (
          <div className="mt-2">
            <WayOn turn={turn} startOver={turn.parts.length === 0} />
          </div>
        )}
      </Callout>
    );
  }
  const { failure } = outcome;
  return (
    <Callout tone="danger">
      <p className="whitespace-pre-wrap font-medium">{failure.message}</p>
      {failure.advice && <p className="mt-0.5 text-muted">{failure.advice}</p>}
      {last && (
        <div className="mt-2 flex flex-wrap items-start gap-1.5">
          <AgentFix backend={turn.config.backend} failure={failure} />
          <WayOn turn={turn} startOver={turn.parts.every(({ type }) => type !== "tool" && type !== "aside")} />
        </div>
      )}
    </Callout>
  );
}

/** Starting over replaces the turn, so it is offered only when that throws no work away. */
function WayOn({ turn, startOver }: { turn: Turn; startOver: boolean }): ReactNode {
  const busy = useBusy();
  return startOver && turn.messages.every(isShown) ? (
    <Button needs="run" size="sm" icon={RefreshCw} disabled={busy} onClick={() => resend(turn)}>
      {t("Try again")}
    </Button>
  ) : (
    <Button needs="run" size="sm" icon={Play} disabled={busy} onClick={askToContinue}>
      {t("Continue")}
    </Button>
  );
}
