/** A slice that never splits a surrogate pair, since providers refuse half of one. */
export function sliceWhole(text: string, start: number, end = text.length): string {
  const boundary = (at: number): number => (/[\udc00-\udfff]/.test(text.charAt(at)) ? at - 1 : at);
  return text.slice(Math.max(0, boundary(start)), Math.max(0, boundary(end)));
}

/** Keeps the start and the end, which is where commands say what they are doing and how it went. */
export function clipMiddle(text: string, maxChars: number, hint = ""): string {
  if (text.length <= maxChars) return text;
  const head = sliceWhole(text, 0, Math.floor(maxChars * 0.4));
  const tail = sliceWhole(text, text.length - Math.floor(maxChars * 0.6));
  const note = `${text.length - head.length - tail.length} characters left out. ${hint}`.trim();
  return `${head}\n[… ${note}]\n${tail}`;
}

/** For a card's title. */
export function oneLine(text: string, maxChars = 120): string {
  const line = sliceWhole(text, 0, maxChars * 4)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > maxChars ? `${sliceWhole(line, 0, maxChars - 1)}…` : line;
}
