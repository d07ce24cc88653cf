const CHARS_PER_TOKEN = 4;
/** A picture or a PDF counts as a typical picture, however long its encoding. */
const ENCODED = /^(data:[\w/+.-]+;base64,)?[\w+/=-]{2000}/;
const ENCODED_CHARS = 1_500 * CHARS_PER_TOKEN;

/** The length of the text in a request, whatever its format. */
export function charsIn(request: unknown): number {
  let chars = 0;
  const pending = [request];
  while (pending.length > 0) {
    const value = pending.pop();
    if (typeof value === "string") chars += ENCODED.test(value) ? ENCODED_CHARS : value.length;
    else if (value instanceof Uint8Array) chars += ENCODED_CHARS;
    else if (value && typeof value === "object") for (const inner of Object.values(value)) pending.push(inner);
  }
  return chars;
}

/** For a call that ends before its provider has counted it, and is billed all the same. */
export function tokensIn(chars: number): number {
  return Math.ceil(chars / CHARS_PER_TOKEN);
}
