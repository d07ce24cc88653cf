/** Shows a turn's changes, or the whole session's, in the review panel. */
export function openReview(_target: { sessionId: string; turnId?: string; path?: string }): void {}

/**
 * Previews the undo of a turn and those after it, and asks the person if any file is involved.
 * Resolves with the paths to force, or null if they backed out. It undoes nothing itself.
 */
export async function confirmUndo(_sessionId: string, _turnId: string): Promise<string[] | null> {
  return [];
}
