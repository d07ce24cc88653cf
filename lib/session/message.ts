import type { Attachment } from "./inputs";
import type { Turn } from "./types";

const ASIDE = /^\s*\/btw(\s+|$)/;

/** The text after `/btw`, or null if the message is not an aside. */
export function asideText(text: string): string | null {
  return ASIDE.test(text) ? text.replace(ASIDE, "") : null;
}

/** Those of a turn's messages and of its asides. */
export function attachmentsOf({ messages, parts }: Turn): Attachment[] {
  const asides = parts.flatMap((part) => (part.type === "aside" ? [part.message] : []));
  return [...messages, ...asides].flatMap(({ attachments }) => attachments);
}

/** Whether an agent would run the text as one of its commands. Until it has listed them, any `/word` may be one. */
export function isSlashCommand(text: string, commands: { name: string }[]): boolean {
  const name = text.match(/^\/([\w:.-]+)(\s|$)/)?.[1];
  return (
    name !== undefined && name !== "btw" && (commands.length === 0 || commands.some((command) => command.name === name))
  );
}
