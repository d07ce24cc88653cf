import { reportError } from "@/components/ui/toast";

export function startComparison(): Promise<void> {
  return import("./start-dialog").then(({ askForComparison }) => askForComparison()).catch(reportError);
}

export function showComparison(comparisonId: string): Promise<void> {
  return import("./results-dialog").then(({ showResults }) => showResults({ comparisonId })).catch(reportError);
}

/** The changes of one session that works in a copy. */
export function showCopy(sessionId: string): Promise<void> {
  return import("./results-dialog").then(({ showResults }) => showResults({ sessionId })).catch(reportError);
}
