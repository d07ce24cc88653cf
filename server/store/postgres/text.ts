/** A noncharacter, which Unicode keeps for a program's own use. */
const ESCAPE = "\uFDD0";
const ESCAPED_NUL = `${ESCAPE}\uFDD1`;
const ESCAPED_ESCAPE = `${ESCAPE}\uFDD2`;

/** PostgreSQL refuses NUL in text, and files, people and models all produce it. Other text is stored as it is. */
export function encodeText(text: string): string {
  return text.replaceAll(ESCAPE, ESCAPED_ESCAPE).replaceAll("\0", ESCAPED_NUL);
}

export function decodeText(stored: string): string {
  return stored.replaceAll(ESCAPED_NUL, "\0").replaceAll(ESCAPED_ESCAPE, ESCAPE);
}
