import { AppError } from "@/lib/errors";
import { diffLines } from "@/lib/text/diff";
import { ENCODINGS, type Encoding, type LineEndings } from "@/lib/text/encodings";

/** A file's text, with LF endings and no BOM, and all that it takes to get its bytes back. */
export interface Decoded {
  text: string;
  encoding: Encoding;
  bom: boolean;
  /** The ending of every line, or of each line in turn when they differ. */
  endings: string | string[];
  /** The bytes are not valid in this encoding. The text can be read, but saving it would damage the file. */
  lossy: boolean;
}

const BOM = "\ufeff";
const LINE_ENDING = /\r\n?|\n/g;
/** As far as git looks for a NUL byte. */
const BINARY_SNIFF_BYTES = 8000;

/** Null for a binary file. Without a chosen encoding, a BOM decides, else UTF-8 is assumed. */
export async function decodeText(bytes: Uint8Array, chosen?: Encoding | null): Promise<Decoded | null> {
  const encoding = encodingOfBom(bytes) ?? chosen ?? "utf-8";
  const charset = await loadCharset(encoding);
  if (charset.decode(bytes.subarray(0, BINARY_SNIFF_BYTES)).includes("\0")) return null;
  const raw = charset.decode(bytes);
  return { ...splitFormat(raw), encoding, lossy: Buffer.compare(charset.encode(raw), bytes) !== 0 };
}

/**
 * The bytes of `text` in the format of the file it replaces; unchanged lines keep their own endings. A new file is
 * UTF-8, exactly as given. Refuses rather than write a byte that would not read back the same.
 */
export async function encodeText(text: string, like: Decoded | null): Promise<Uint8Array> {
  const encoding = like?.encoding ?? "utf-8";
  if (like?.lossy) {
    throw new AppError(
      "bad_request",
      `The file is not valid ${ENCODINGS[encoding]}, so saving it would damage it. Reopen it in the editor with its real encoding first.`,
    );
  }
  const raw = like ? (like.bom ? BOM : "") + restoreEndings(normalizeEndings(text), like) : text;
  const charset = await loadCharset(encoding);
  const bytes = charset.encode(raw);
  const readBack = charset.decode(bytes);
  if (readBack !== raw) {
    let at = 0;
    while (raw[at] === readBack[at]) at++;
    const code = (raw.codePointAt(at) ?? 0).toString(16).toUpperCase().padStart(4, "0");
    const line = raw.slice(0, at).split(LINE_ENDING).length;
    throw new AppError(
      "bad_request",
      `Line ${line} has a character (U+${code}) that ${ENCODINGS[encoding]} cannot hold.`,
    );
  }
  return bytes;
}

/** Text from outside, in the form that documents hold it. */
export function normalizeText(raw: string): string {
  return normalizeEndings(raw.startsWith(BOM) ? raw.slice(1) : raw);
}

export function lineEndingsOf({ endings }: Decoded): LineEndings {
  if (typeof endings !== "string") return "mixed";
  return endings === "\n" ? "LF" : endings === "\r" ? "CR" : "CRLF";
}

export function normalizeEndings(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

function encodingOfBom([first, second, third]: Uint8Array): Encoding | null {
  if (first === 0xef && second === 0xbb && third === 0xbf) return "utf-8";
  if (first === 0xff && second === 0xfe) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : null;
}

function splitFormat(raw: string): Pick<Decoded, "text" | "bom" | "endings"> {
  const each: string[] = raw.includes("\r") ? (raw.match(LINE_ENDING) ?? []) : [];
  const endings = each.every((ending) => ending === each[0]) ? (each[0] ?? "\n") : each;
  return { text: normalizeText(raw), bom: raw.startsWith(BOM), endings };
}

function restoreEndings(text: string, { text: oldText, endings }: Decoded): string {
  if (typeof endings === "string") return endings === "\n" ? text : text.replaceAll("\n", endings);

  const lines = text.split("\n");
  const chosen: (string | undefined)[] = [];
  let oldLine = 0;
  for (const { oldStart, oldEnd, newEnd } of diffLines(oldText.split("\n"), lines)) {
    while (oldLine < oldStart) chosen.push(endings[oldLine++]);
    while (chosen.length < newEnd) chosen.push(oldLine < oldEnd ? endings[oldLine++] : undefined);
    oldLine = oldEnd;
  }
  while (chosen.length < lines.length) chosen.push(endings[oldLine++]);

  const usual = endings.filter((ending) => ending === "\r\n").length * 2 > endings.length ? "\r\n" : "\n";
  let previous = "";
  return lines
    .map((line, index) => {
      const ending = index === lines.length - 1 ? "" : (chosen[index] ?? usual);
      // CR and then LF would read back as one ending.
      previous = previous === "\r" && line === "" && ending === "\n" ? "\r" : ending;
      return line + previous;
    })
    .join("");
}

/** Neither direction adds or strips a BOM. */
interface Charset {
  decode(bytes: Uint8Array): string;
  encode(text: string): Uint8Array;
}

async function loadCharset(encoding: Encoding): Promise<Charset> {
  if (encoding === "utf-8") {
    return {
      decode: (bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes),
      encode: (text) => Buffer.from(text),
    };
  }
  const { default: iconv } = await import("iconv-lite");
  return {
    decode: (bytes) => iconv.decode(bytes, encoding, { stripBOM: false }),
    encode: (text) => iconv.encode(text, encoding, { addBOM: false }),
  };
}
