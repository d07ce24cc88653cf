export function GitView() {
  return null;
}
