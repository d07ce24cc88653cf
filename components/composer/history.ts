import { currentAuthor } from "@/components/api/identity";
import { currentSession } from "@/components/session/store";
import { getDraft, updateDraft } from "./draft";
import { readStored, writeStored } from "./storage";

const MAX_REMEMBERED = 100;
/** Longer inputs would fill the browser's storage. They are still recalled from the session that holds them. */
const MAX_REMEMBERED_CHARS = 10_000;

interface Input {
  text: string;
  at: number;
}

export function rememberInput(text: string): void {
  if (!text.trim() || text.length > MAX_REMEMBERED_CHARS) return;
  const others = storedInputs().filter((input) => input.text !== text);
  writeStored("history", [{ text, at: Date.now() }, ...others].slice(0, MAX_REMEMBERED));
}

/** Shows the next older (1) or newer (-1) input. False if there is none. */
export function recallInput(key: string, step: 1 | -1): boolean {
  const { text, recall } = getDraft(key);
  const from = recall?.position ?? 0;
  const position = from + step;
  const texts = { ...recall?.texts, [from]: text };
  const next = position < 0 ? undefined : (texts[position] ?? earlierInputs()[position - 1]);
  if (next === undefined) return false;
  updateDraft(key, { text: next, recall: position === 0 ? null : { position, texts } });
  return true;
}

function storedInputs(): Input[] {
  return readStored<Input[]>("history") ?? [];
}

/** Newest first: what this browser sent in the workspace, and what the person sent to this session from others. */
function earlierInputs(): string[] {
  const stored = storedInputs();
  const known = new Set(stored.map(({ text }) => text));
  const me = currentAuthor().id;
  const elsewhere = (currentSession()?.turns ?? [])
    .flatMap((turn) => turn.messages)
    .filter(({ text, visibility, author }) => visibility === "visible" && author.id === me && !known.has(text));
  const texts = [...stored, ...elsewhere].sort((a, b) => b.at - a.at).map(({ text }) => text);
  return [...new Set(texts)].filter((text) => text.trim());
}
