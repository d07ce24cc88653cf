import type { Attachment } from "@/lib/session/inputs";

/** Adds a chip to the open session's draft, shows the chat and focuses the composer. */
export function addToChat(_attachment: Attachment): void {}

/** Puts a turn's message back in the composer. Sending it replaces that turn. */
export function beginRetry(_turn: import("@/lib/session/types").Turn): void {}

export function focusComposer(): void {}
