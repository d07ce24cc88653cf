import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { useExpanded } from "@/components/chat/log/expanded";
import { ShowMore } from "@/components/chat/log/show-more";
import { Markdown } from "@/components/chat/markdown";
import { t } from "@/components/i18n";
import { showSession } from "@/components/sessions/actions";
import { titleOf, useSessionList } from "@/components/sessions/list";
import { Button } from "@/components/ui/button";
import { asideText } from "@/lib/session/message";
import type { UserMessage } from "@/lib/session/types";
import { sliceWhole } from "@/lib/text/clip";

const PREVIEW_CHARS = 1200;

/** A task, message or report from another session's agent. */
export function AgentMessage({ message: { id, text, author, fromSession } }: { message: UserMessage }): ReactNode {
  const sender = useSessionList(({ sessions }) => sessions?.find((session) => session.id === fromSession));
  const [expanded, toggle] = useExpanded(id);
  const name = !sender
    ? author.name
    : sender.parentId
      ? t("Sub-agent: {title}", { title: titleOf(sender) })
      : t("Parent agent");
  // The first line tells the model who writes, as the heading does here. A report's ends with how the turn ended.
  const [opening = "", ...lines] = (asideText(text) ?? text).split("\n");
  const ending = opening.match(/^Sub-agent .*"\) (.+)\.$/)?.[1];
  const body = lines.join("  \n") || (ending ? "" : opening);
  return (
    <article aria-label={name} className="mt-1 mb-2.5 rounded-xl border bg-panel px-3.5 pt-1.5 pb-2">
      <div className="flex min-h-7 items-center gap-1.5 text-muted text-xs">
        <Bot className="size-3.5 shrink-0" aria-hidden />
        <span className="mr-auto truncate font-medium">{name}</span>
        {sender && (
          <Button size="sm" variant="ghost" className="-mr-2" onClick={() => showSession(sender)}>
            {t("Open")}
          </Button>
        )}
      </div>
      {ending && ending !== "finished" && <p className="pb-1 text-warning first-letter:uppercase">{ending}.</p>}
      <Markdown text={expanded || body.length <= PREVIEW_CHARS ? body : `${sliceWhole(body, 0, PREVIEW_CHARS)}…`} />
      {body.length > PREVIEW_CHARS && <ShowMore expanded={expanded} onToggle={toggle} />}
    </article>
  );
}
