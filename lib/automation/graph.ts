import type { WorkflowNode } from "./schema";

type Linked = Pick<WorkflowNode, "id" | "after">;

function reach(start: string, next: (id: string) => string[]): Set<string> {
  const found = new Set(next(start));
  for (const id of found) for (const further of next(id)) found.add(further);
  return found;
}

/** The nodes that must finish before this one, nearest first. */
export function upstreamOf(nodes: Linked[], id: string): Set<string> {
  return reach(id, (current) => nodes.find((node) => node.id === current)?.after ?? []);
}

export function downstreamOf(nodes: Linked[], id: string): Set<string> {
  return reach(id, (current) => nodes.filter(({ after }) => after.includes(current)).map((node) => node.id));
}

/** The agent nodes that this one could send back, nearest first. */
export function rejectTargets(nodes: WorkflowNode[], id: string): string[] {
  return [...upstreamOf(nodes, id)].filter((other) => nodes.some((node) => node.id === other && node.type === "agent"));
}

/** The first reason why these nodes are not a workflow, naming the node. */
export function graphProblem(nodes: WorkflowNode[]): string | null {
  const ids = nodes.map(({ id }) => id);
  for (const [index, node] of nodes.entries()) {
    if (ids.indexOf(node.id) !== index) return `Two nodes are named "${node.id}".`;
    const missing = node.after.find((id) => !ids.includes(id));
    if (missing) return `Node "${node.id}" comes after "${missing}", which does not exist.`;
    const upstream = upstreamOf(nodes, node.id);
    if (upstream.has(node.id)) {
      const circle = ids.filter((id) => upstream.has(id) && upstreamOf(nodes, id).has(node.id));
      return `These nodes wait for each other in a circle: ${circle.join(", ")}.`;
    }
    if (node.type !== "approval" && node.enable_reject_upstream && rejectTargets(nodes, node.id).length === 0) {
      return `Node "${node.id}" can send work back, but no agent node comes before it.`;
    }
  }
  return null;
}
