import { AppError } from "@/lib/errors";
import { sliceWhole } from "@/lib/text/clip";

const MAX_HINT_CHARS = 2_000;
const MAX_RESULT_CHARS = 50_000_000;

/** Replaces literally. A miss is never guessed at: the error shows what is there, so that the next try can match. */
export function replaceText(text: string, from: string, to: string, all: boolean): string {
  const pieces = text.split(from);
  const matches = pieces.length - 1;
  if (matches === 0) throw new AppError("bad_request", `old_string is not in the file. ${hint(text, from)}`);
  // Overlapping matches count too: "aa" is in "aaa" twice.
  if (!all && text.indexOf(from) !== text.lastIndexOf(from)) {
    const advice = "Include more of the surrounding text, or set replace_all.";
    throw new AppError("bad_request", `old_string is in the file ${Math.max(2, matches)} times. ${advice}`);
  }
  if (text.length + matches * (to.length - from.length) > MAX_RESULT_CHARS) {
    throw new AppError("too_large", "The file would grow beyond 50,000,000 characters.");
  }
  return pieces.join(to);
}

function hint(text: string, from: string): string {
  const wanted = from.trim().split("\n");
  const squeeze = (line = ""): string => line.replace(/\s+/g, "");
  const first = squeeze(wanted[0]);
  const lines = text.split("\n");
  const at = first ? lines.findIndex((line) => squeeze(line).includes(first)) : -1;
  if (at < 0) return "Read the file, and copy the text exactly, without line numbers.";
  const found = sliceWhole(lines.slice(at, at + wanted.length).join("\n"), 0, MAX_HINT_CHARS);
  return `Something like it starts on line ${at + 1}:\n${found}`;
}

/** Whether a fragment is in both texts once, on the same lines and between the same neighbouring lines. */
export function isUnchangedAround(fragment: string, before: string, now: string): boolean {
  const [was, is] = [before, now].map((text) => {
    const at = text.indexOf(fragment);
    if (at < 0 || at !== text.lastIndexOf(fragment)) return null;
    const above = text.slice(0, at).split("\n").slice(-2);
    const below = text.slice(at + fragment.length).split("\n", 2);
    return JSON.stringify([above, below]);
  });
  return was !== null && was === is;
}
