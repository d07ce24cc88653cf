import "@xyflow/react/base.css";
import { Graph, layout } from "@dagrejs/dagre";
import {
  Background,
  Handle,
  MarkerType,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import clsx from "clsx";
import { Bot, SquareTerminal, UserCheck } from "lucide-react";
import { type ReactNode, useEffect, useMemo } from "react";
import { t } from "@/components/i18n";
import type { WorkflowNode } from "@/lib/automation/schema";
import type { NodeState } from "@/lib/automation/types";
import { StatusBadge } from "./status";

const SIZE = { width: 190, height: 56 };
const HANDLE = "size-2! rounded-full! border! border-line-strong! bg-canvas!";

export const NODE_KINDS = {
  agent: { icon: Bot, label: t("Agent") },
  approval: { icon: UserCheck, label: t("Approval") },
  script: { icon: SquareTerminal, label: t("Script") },
};

type Card = Node<{ node: WorkflowNode; status?: NodeState["status"]; chosen: boolean; choose(): void }>;

function NodeCard({ data: { node, status, chosen, choose } }: NodeProps<Card>): ReactNode {
  const { icon: Icon, label } = NODE_KINDS[node.type];
  return (
    <>
      <Handle type="target" position={Position.Top} className={HANDLE} />
      <button
        type="button"
        aria-pressed={chosen}
        onClick={choose}
        style={SIZE}
        className={clsx(
          "pointer-events-auto flex items-center gap-2.5 rounded-lg border bg-raised px-3 text-left",
          chosen ? "border-accent ring-2 ring-accent/25" : "border-line-strong",
        )}
      >
        <Icon className="size-4 shrink-0 text-muted" aria-hidden />
        <span className="grid min-w-0 justify-items-start gap-0.5">
          <span className="max-w-full truncate font-medium">{node.id}</span>
          {status ? (
            <StatusBadge status={status} />
          ) : (
            <span className="text-muted text-xs">{node.type === "agent" ? node.agent_type : label}</span>
          )}
        </span>
      </button>
      <Handle type="source" position={Position.Bottom} className={HANDLE} />
    </>
  );
}

const FIT = { maxZoom: 1 };

function KeepFitted(): null {
  const { fitView } = useReactFlow();
  const area = useViewportStore(({ width, height }) => width * height);
  useEffect(() => {
    if (area > 0) void fitView(FIT);
  }, [area, fitView]);
  return null;
}

const NODE_TYPES = { card: NodeCard };

interface WorkflowGraphProps {
  nodes: WorkflowNode[];
  states?: Record<string, NodeState>;
  chosen: number;
  onChoose(index: number): void;
  /** Given when edges can be drawn. */
  onConnect?(from: number, to: number): void;
}

/** Laid out afresh from the edges, so there are no positions to store or tidy. Nodes go by index, since names are edited. */
export function WorkflowGraph({ nodes, states, chosen, onChoose, onConnect }: WorkflowGraphProps): ReactNode {
  const links = nodes.flatMap(({ after }, to) =>
    after.map((id) => [nodes.findIndex((node) => node.id === id), to].map(String)),
  );
  const shape = JSON.stringify([nodes.length, links]);
  const positions = useMemo(() => place(...(JSON.parse(shape) as Parameters<typeof place>)), [shape]);
  return (
    <ReactFlow
      key={shape}
      nodes={nodes.map((node, index) => ({
        ...SIZE,
        id: String(index),
        type: "card",
        position: positions[index] ?? { x: 0, y: 0 },
        measured: SIZE,
        data: { node, status: states?.[node.id]?.status, chosen: index === chosen, choose: () => onChoose(index) },
      }))}
      edges={links.map(([source = "", target = ""]) => ({
        id: `${source}-${target}`,
        source,
        target,
        animated: states?.[nodes[Number(target)]?.id ?? ""]?.status === "running",
        style: { stroke: "var(--faint)" },
        markerEnd: { type: MarkerType.ArrowClosed, color: "var(--faint)" },
      }))}
      nodeTypes={NODE_TYPES}
      nodesDraggable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      nodesConnectable={onConnect !== undefined}
      onConnect={({ source, target }) => onConnect?.(Number(source), Number(target))}
      deleteKeyCode={null}
      fitView
      fitViewOptions={FIT}
      minZoom={0.2}
      className="bg-panel! [&_.react-flow\_\_attribution]:bg-transparent! [&_.react-flow\_\_attribution_a]:text-faint!"
    >
      <Background color="var(--line-strong)" />
      <KeepFitted />
    </ReactFlow>
  );
}

function place(count: number, links: string[][]): { x: number; y: number }[] {
  const graph = new Graph().setGraph({ nodesep: 28, ranksep: 44 }).setDefaultEdgeLabel(() => ({}));
  const ids = Array.from({ length: count }, (_, index) => String(index));
  for (const id of ids) graph.setNode(id, { ...SIZE });
  for (const [from = "", to = ""] of links) graph.setEdge(from, to);
  layout(graph);
  return ids.map((id) => ({ x: graph.node(id).x, y: graph.node(id).y }));
}
