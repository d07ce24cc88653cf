import { t } from "@/components/i18n";
import type { Caution } from "@/lib/review/types";

export const CAUTIONS: Record<Caution, string> = {
  unnamed: t("It changed during the turn, but none of the agent's tools touched it."),
  terminal: t("Someone used a terminal or git during the turn, so this may be their change."),
  person: t("Someone moved, replaced or deleted it during the turn."),
  session: t("Another session was working at the same time, so this may be its change."),
  interrupted: t("The server stopped during the turn, so anyone may have made this change."),
  overlap: t("It was changed again where the agent changed it. Taking the change back takes those edits too."),
  blocked: t("Another file or folder is now in its place, so it cannot be brought back."),
};
