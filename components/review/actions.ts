import { api } from "@/components/api/client";
import { reportError } from "@/components/ui/toast";

/** Shows a turn's changes, or the whole session's, in the review panel. */
export function openReview(target: { sessionId: string; turnId?: string; path?: string }): void {
  import("./review-actions").then(({ startReview }) => startReview(target)).catch(reportError);
}

/**
 * Previews the undo of a turn and those after it, and asks the person if any file is involved.
 * Resolves with the paths to force, or null if they backed out. It undoes nothing itself.
 */
export async function confirmUndo(sessionId: string, turnId: string): Promise<string[] | null> {
  const preview = await api.sessions.previewUndo.query({ sessionId, turnId });
  if (preview.files.length === 0 && preview.warnings.length === 0) return [];
  return (await import("./undo-dialog")).askAboutUndo(preview);
}
