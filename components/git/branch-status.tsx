export function BranchStatus() {
  return null;
}
