export function AgentInstalls() {
  return null;
}
