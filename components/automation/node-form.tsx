import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Checkbox, Field, Input, Textarea } from "@/components/ui/fields";
import { downstreamOf } from "@/lib/automation/graph";
import type { WorkflowNode } from "@/lib/automation/schema";
import { AgentFields } from "./agent-fields";

interface NodeFormProps {
  node: WorkflowNode;
  nodes: WorkflowNode[];
  onChange(node: WorkflowNode): void;
}

export function NodeForm({ node, nodes, onChange }: NodeFormProps): ReactNode {
  const later = downstreamOf(nodes, node.id);
  const candidates = nodes.filter((other) => other !== node && !later.has(other.id));
  return (
    <>
      <Field label={t("Node name")}>
        <Input
          value={node.id}
          // Two nodes of one name, even for a keystroke, would mix up their edges.
          onChange={({ target: { value } }) =>
            onChange({ ...node, id: nodes.some(({ id }) => id === value) ? `${value}_` : value })
          }
        />
      </Field>
      {node.type === "agent" && (
        <>
          <AgentFields value={node} onChange={(change) => onChange({ ...node, ...change })} />
          <Field
            label={t("Message")}
            hint={t("{input} becomes the run's input. Earlier nodes' outputs are attached.", { input: "{{input}}" })}
          >
            <Textarea
              rows={5}
              value={node.first_message}
              onChange={(event) => onChange({ ...node, first_message: event.target.value })}
            />
          </Field>
          <Checkbox
            label={t("Can report its result with a tool")}
            checked={node.enable_complete_node_task}
            onChange={(event) => onChange({ ...node, enable_complete_node_task: event.target.checked })}
          />
        </>
      )}
      {node.type === "approval" && (
        <Field label={t("Question")}>
          <Textarea
            rows={3}
            value={node.question}
            onChange={(event) => onChange({ ...node, question: event.target.value })}
          />
        </Field>
      )}
      {node.type === "script" && (
        <>
          <Field label={t("Command")} hint={t("It gets $WORKFLOW_INPUT, and $OUTPUT_name for each earlier node.")}>
            <Textarea
              rows={5}
              spellCheck={false}
              className="font-mono text-xs"
              value={node.command}
              onChange={(event) => onChange({ ...node, command: event.target.value })}
            />
          </Field>
          <Field label={t("Time limit, minutes")}>
            <Input
              type="number"
              min={1}
              value={node.timeout_minutes}
              onChange={(event) => onChange({ ...node, timeout_minutes: Number(event.target.value) })}
            />
          </Field>
        </>
      )}
      {node.type !== "approval" && (
        <>
          <Checkbox
            label={t("Can send work back")}
            checked={node.enable_reject_upstream}
            onChange={(event) => onChange({ ...node, enable_reject_upstream: event.target.checked })}
          />
          {node.enable_reject_upstream && (
            <Field label={t("At most this many times")}>
              <Input
                type="number"
                min={1}
                value={node.max_reject_count}
                onChange={(event) => onChange({ ...node, max_reject_count: Number(event.target.value) })}
              />
            </Field>
          )}
        </>
      )}
      {candidates.length > 0 && (
        <fieldset className="grid gap-2">
          <legend className="mb-2 font-medium text-xs">{t("Comes after")}</legend>
          {candidates.map(({ id }) => (
            <Checkbox
              key={id}
              label={id}
              checked={node.after.includes(id)}
              onChange={({ target }) =>
                onChange({
                  ...node,
                  after: target.checked ? [...node.after, id] : node.after.filter((other) => other !== id),
                })
              }
            />
          ))}
        </fieldset>
      )}
    </>
  );
}
