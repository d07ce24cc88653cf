import { Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { showDialog } from "@/components/ui/dialog";
import { EditDialog } from "@/components/ui/edit-dialog";
import { Field, Input } from "@/components/ui/fields";
import shipped from "@/config/workflow.json";
import { upstreamOf } from "@/lib/automation/graph";
import { nodeSchema, type Workflow, type WorkflowNode, workflowSchema } from "@/lib/automation/schema";
import { NODE_KINDS, WorkflowGraph } from "./graph";
import { NodeForm } from "./node-form";

const STARTING_TEXT = {
  agent: { first_message: "{{input}}" },
  approval: { question: t("Go on?") },
  script: { command: "true" },
};

/** A new workflow starts as the shipped one. */
export function editWorkflow(id?: string, initial: Workflow = workflowSchema.parse(shipped)): Promise<void> {
  return showDialog((close) => <WorkflowDialog id={id} initial={initial} onClose={close} />);
}

function WorkflowDialog({ id, initial, onClose }: { id?: string; initial: Workflow; onClose(): void }): ReactNode {
  const [plan, setPlan] = useState(initial);
  const [chosen, setChosen] = useState(0);
  const { nodes } = plan;
  const node = nodes[chosen];
  const setNodes = (next: WorkflowNode[]): void => setPlan({ ...plan, nodes: next });

  /** The nodes with each edge from the chosen one leading from `ids` instead. */
  const relinked = (ids: string[]): WorkflowNode[] =>
    nodes.map((other) => ({
      ...other,
      after: [...new Set(other.after.flatMap((from) => (from === node?.id ? ids : [from])))],
    }));

  function add(type: WorkflowNode["type"]): void {
    let number = 1;
    while (nodes.some((other) => other.id === `${type}${number}`)) number++;
    const added = nodeSchema.parse({ id: `${type}${number}`, type, ...STARTING_TEXT[type] });
    setNodes([...nodes, { ...added, after: node ? [node.id] : [] }]);
    setChosen(nodes.length);
  }

  function remove(): void {
    setNodes(relinked(node?.after ?? []).toSpliced(chosen, 1));
    setChosen(Math.max(0, chosen - 1));
  }

  function connect(from: number, to: number): void {
    const [source, target] = [nodes[from], nodes[to]];
    if (!source || !target || from === to || upstreamOf(nodes, source.id).has(target.id)) return;
    setNodes(nodes.with(to, { ...target, after: [...new Set([...target.after, source.id])] }));
  }

  return (
    <EditDialog
      title={id ? t("Edit {name}", { name: initial.name }) : t("New workflow")}
      changed={plan !== initial}
      save={() => api.automations.save.mutate({ workspaceId, id, plan })}
      onClose={onClose}
    >
      <div className="grid h-full overflow-y-auto md:grid-cols-[1fr_21rem] md:overflow-hidden">
        <div className="flex min-h-96 min-w-0 flex-col">
          <div className="flex flex-wrap gap-2 border-b p-2">
            {Object.entries(NODE_KINDS).map(([type, { icon, label }]) => (
              <Button key={type} size="sm" icon={icon} onClick={() => add(type as WorkflowNode["type"])}>
                {t("Add: {kind}", { kind: label })}
              </Button>
            ))}
          </div>
          <div className="min-h-0 flex-1">
            <WorkflowGraph nodes={nodes} chosen={chosen} onChoose={setChosen} onConnect={connect} />
          </div>
        </div>
        <div className="grid content-start gap-3 p-4 md:overflow-y-auto md:border-l">
          <Field label={t("Workflow name")}>
            <Input value={plan.name} onChange={(event) => setPlan({ ...plan, name: event.target.value })} />
          </Field>
          <hr />
          {node && (
            <NodeForm node={node} nodes={nodes} onChange={(next) => setNodes(relinked([next.id]).with(chosen, next))} />
          )}
          <Button size="sm" icon={Trash2} className="justify-self-start" disabled={nodes.length < 2} onClick={remove}>
            {t("Remove node")}
          </Button>
        </div>
      </div>
    </EditDialog>
  );
}
