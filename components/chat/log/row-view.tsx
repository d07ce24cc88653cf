import { ArrowRightLeft, Info } from "lucide-react";
import { memo, type ReactNode } from "react";
import { t } from "@/components/i18n";
import { AgentMessage } from "@/components/sub-agents/agent-message";
import { Callout } from "@/components/ui/states";
import type { NoticePart, Part } from "@/lib/session/types";
import { Markdown } from "../markdown";
import { useBackend } from "../use-backend";
import { Aside, UserBubble } from "./message";
import { PermissionCard } from "./permission-card";
import { QuestionCard } from "./question-card";
import type { Row } from "./rows";
import { Thought } from "./thought";
import { ToolCard } from "./tool-card";
import { TurnEnding } from "./turn-ending";

export const RowView = memo(function RowView({ row }: { row: Row }): ReactNode {
  return (
    <div className="px-4">
      {row.type === "message" &&
        (row.message.fromSession ? <AgentMessage message={row.message} /> : <UserBubble message={row.message} />)}
      {row.type === "part" && <PartView rowKey={row.key} part={row.part} live={row.live} />}
      {row.type === "handover" && <Handover backendId={row.backend} />}
      {row.type === "ending" && <TurnEnding turn={row.turn} />}
    </div>
  );
});

interface PartViewProps {
  rowKey: string;
  part: Part;
  live: boolean;
}

const PartView = memo(function PartView({ rowKey, part, live }: PartViewProps): ReactNode {
  switch (part.type) {
    case "text":
      return <Markdown text={part.text} streaming={live} className="py-1.5" />;
    case "thought":
      return <Thought rowKey={rowKey} text={part.text} live={live} />;
    case "tool":
      return <ToolCard rowKey={rowKey} tool={part} />;
    case "permission":
      return <PermissionCard rowKey={rowKey} request={part} />;
    case "question":
      return <QuestionCard rowKey={rowKey} request={part} />;
    case "aside":
      return part.message.fromSession ? <AgentMessage message={part.message} /> : <Aside message={part.message} />;
    case "notice":
      return <Notice notice={part} />;
  }
});

function Notice({ notice }: { notice: NoticePart }): ReactNode {
  if (notice.level === "warning") {
    return (
      <div className="py-1.5">
        <Callout tone="warning">{notice.text}</Callout>
      </div>
    );
  }
  return (
    <p className="wrap-anywhere flex gap-2 py-1.5 text-muted">
      <Info className="mt-0.5 size-3.5 shrink-0 text-faint" aria-hidden />
      {notice.text}
    </p>
  );
}

function Handover({ backendId }: { backendId: string }): ReactNode {
  const { name } = useBackend(backendId);
  return (
    <p className="flex items-center gap-2 py-2 text-faint text-xs before:flex-1 before:border-line before:border-t after:flex-1 after:border-line after:border-t">
      <ArrowRightLeft className="size-3" aria-hidden />
      {t("Continued with {name}", { name })}
    </p>
  );
}
