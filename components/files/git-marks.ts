import { t } from "@/components/i18n";
import type { GitMark } from "@/lib/git/types";

/** How each git status is shown. */
export const MARKS: Record<GitMark, { letter: string; color: string; label: string }> = {
  modified: { letter: "M", color: "text-warning", label: t("Modified") },
  added: { letter: "A", color: "text-success", label: t("Added") },
  untracked: { letter: "U", color: "text-success", label: t("Untracked") },
  deleted: { letter: "D", color: "text-danger", label: t("Deleted") },
  renamed: { letter: "R", color: "text-accent", label: t("Renamed") },
  conflict: { letter: "!", color: "text-danger", label: t("Conflict") },
};
