export const MAX_MESSAGE_CHARS = 1_000_000;
export const MAX_ATTACHMENTS = 100;
export const MAX_QUEUED_MESSAGES = 100;
