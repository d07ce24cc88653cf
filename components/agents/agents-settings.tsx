export function AgentsSettings() {
  return null;
}
