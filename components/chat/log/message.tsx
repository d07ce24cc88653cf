import clsx from "clsx";
import { CornerDownRight } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { currentAuthor } from "@/components/api/identity";
import { AttachmentChip } from "@/components/composer/attachment-chip";
import { t } from "@/components/i18n";
import { formatMoment } from "@/components/ui/format";
import { attachmentKey, uniqueAttachments } from "@/lib/attachments";
import type { Attachment } from "@/lib/session/inputs";
import { asideText } from "@/lib/session/message";
import type { Author, UserMessage } from "@/lib/session/types";
import { CopyButton } from "../copy-button";
import { useExpanded } from "./expanded";
import { ShowMore } from "./show-more";

const PREVIEW_CHARS = 1200;
const PREVIEW_LINES = 14;

type Message = Pick<UserMessage, "id" | "text" | "attachments" | "at"> & { author?: Author };

/** The author's name, or null if it is the person at this browser. */
export function otherName(author: Author | undefined): string | null {
  return author && author.id !== currentAuthor().id ? author.name : null;
}

export function UserBubble({ message, children }: { message: Message; children?: ReactNode }): ReactNode {
  const name = otherName(message.author);
  return (
    <article aria-label={name ?? t("You")} className="group flex flex-col items-end gap-1 pt-1 pb-2.5">
      {name && <p className="max-w-full truncate px-1 font-medium text-muted text-xs">{name}</p>}
      {message.text.trim() && (
        <div className="flex max-w-full items-end gap-1">
          <span className="flex opacity-0 focus-within:opacity-100 group-hover:opacity-100">
            <CopyButton label={t("Copy message")} text={() => message.text} />
          </span>
          <div
            onPointerEnter={({ currentTarget }) => currentTarget.setAttribute("title", formatMoment(message.at))}
            className={clsx("min-w-0 rounded-2xl rounded-br-md px-3.5 py-2", name ? "bg-hover" : "bg-accent-soft")}
          >
            <MessageText message={message} />
          </div>
        </div>
      )}
      <Attachments attachments={message.attachments} />
      {children}
    </article>
  );
}

/** A `/btw` message, which reached the agent in the middle of its turn. */
export function Aside({ message }: { message: UserMessage }): ReactNode {
  const name = otherName(message.author);
  return (
    <div role="note" aria-label={t("By the way")} className="flex flex-col items-end gap-1 py-2">
      <div className="max-w-[92%] rounded-xl border border-accent/50 border-dashed px-3.5 py-2">
        <p className="flex items-center gap-1.5 font-medium text-accent text-xs">
          <CornerDownRight className="size-3" aria-hidden />
          {name ? t("By the way, from {name}", { name }) : t("By the way")}
        </p>
        <MessageText message={{ ...message, text: asideText(message.text) ?? message.text }} />
      </div>
      <Attachments attachments={message.attachments} />
    </div>
  );
}

function MessageText({ message: { id, text } }: { message: Message }): ReactNode {
  const [expanded, toggle] = useExpanded(id);
  const whole = text.trim();
  const preview = useMemo(() => whole.slice(0, PREVIEW_CHARS).split("\n", PREVIEW_LINES).join("\n"), [whole]);
  const long = preview.length < whole.length;
  return (
    <>
      <p dir="auto" className="wrap-anywhere whitespace-pre-wrap text-base leading-relaxed">
        {long && !expanded ? `${preview}…` : whole}
      </p>
      {long && <ShowMore expanded={expanded} onToggle={toggle} />}
    </>
  );
}

function Attachments({ attachments }: { attachments: Attachment[] }): ReactNode {
  if (attachments.length === 0) return null;
  return (
    <div className="flex max-w-full flex-wrap justify-end gap-1">
      {uniqueAttachments(attachments).map((attachment) => (
        <AttachmentChip key={attachmentKey(attachment)} attachment={attachment} />
      ))}
    </div>
  );
}
