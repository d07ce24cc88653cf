import { MessageSquare } from "lucide-react";
import { type ReactNode, useState } from "react";
import { can, workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { Markdown } from "@/components/chat/markdown";
import { t } from "@/components/i18n";
import { showChat } from "@/components/shell/layout";
import { openSession } from "@/components/shell/route";
import { Button } from "@/components/ui/button";
import { Field, Textarea } from "@/components/ui/fields";
import { Callout } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import type { WorkflowNode } from "@/lib/automation/schema";
import type { Run } from "@/lib/automation/types";
import { StatusBadge } from "./status";

export function NodeDetails({ run, node }: { run: Run; node: WorkflowNode }): ReactNode {
  const state = run.states[node.id];
  if (!state) return null;
  const { status, sessionId, output, feedback } = state;
  function open(): void {
    openSession(sessionId ?? null);
    showChat();
  }
  return (
    <div className="grid grid-cols-1 gap-3">
      <div className="flex items-center gap-2">
        <h3 className="font-semibold">{node.id}</h3>
        <StatusBadge status={status} />
        {sessionId && (
          <Button size="sm" icon={MessageSquare} className="ml-auto" onClick={open}>
            {t("Open session")}
          </Button>
        )}
      </div>
      {feedback && <Callout tone="warning">{feedback.slice(0, 2000)}</Callout>}
      {status === "waiting" && (
        <>
          {node.after.map((id) => (
            <Markdown key={id} text={run.states[id]?.output ?? ""} />
          ))}
          <p className="font-medium">
            {node.type === "approval"
              ? node.question
              : t("A restart cut this script off, so some of it may have run. Run it again?")}
          </p>
          {can("run") && <Decision runId={run.id} nodeId={node.id} />}
        </>
      )}
      {node.type === "script" ? (
        <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">{output}</pre>
      ) : (
        <Markdown text={output} />
      )}
    </div>
  );
}

function Decision({ runId, nodeId }: { runId: string; nodeId: string }): ReactNode {
  const [comment, setComment] = useState("");
  const decide = (approved: boolean): Promise<void> =>
    api.automations.decide.mutate({ workspaceId, runId, nodeId, approved, comment }).catch(reportError);
  return (
    <>
      <Field label={t("Comment")}>
        <Textarea rows={2} value={comment} onChange={(event) => setComment(event.target.value)} />
      </Field>
      <div className="flex gap-2">
        <Button variant="primary" onClick={() => decide(true)}>
          {t("Approve")}
        </Button>
        <Button onClick={() => decide(false)}>{comment.trim() ? t("Send back") : t("Refuse and end the run")}</Button>
      </div>
    </>
  );
}
