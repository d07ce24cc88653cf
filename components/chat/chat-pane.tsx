export function ChatPane() {
  return null;
}
