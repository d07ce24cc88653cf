import { type ReactNode, useEffect, useRef } from "react";
import { t } from "@/components/i18n";
import { Input } from "@/components/ui/fields";
import { isComposing } from "@/components/ui/keys";
import type { SessionSummary } from "@/lib/session/types";
import { renameSession } from "./actions";

const MAX_TITLE_CHARS = 200;

interface TitleInputProps {
  session: Pick<SessionSummary, "id" | "title" | "archived">;
  /** `byKey` is true when the keyboard ended the edit, and the focus needs somewhere to go. */
  onDone(byKey: boolean): void;
}

/** Renames on Enter or on leaving it. Escape and a blank title change nothing. */
export function TitleInput({ session, onDone }: TitleInputProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const finished = useRef(false);
  useEffect(() => {
    // A menu that is closing still holds the focus in this task.
    const timer = setTimeout(() => {
      input.current?.focus();
      input.current?.select();
    });
    return () => clearTimeout(timer);
  }, []);

  const finish = (save: boolean, byKey: boolean): void => {
    if (finished.current || !input.current) return;
    finished.current = true;
    const title = input.current.value.trim();
    if (save && title && title !== session.title) void renameSession(session, title);
    onDone(byKey);
  };

  return (
    <Input
      ref={input}
      aria-label={t("Session title")}
      defaultValue={session.title}
      maxLength={MAX_TITLE_CHARS}
      className="h-7!"
      onBlur={() => finish(true, false)}
      onKeyDown={(event) => {
        if (isComposing(event) || (event.key !== "Enter" && event.key !== "Escape")) return;
        event.preventDefault();
        finish(event.key === "Enter", true);
      }}
    />
  );
}
