export interface FileReference {
  path: string;
  line?: number;
  column?: number;
}

export type LinkTarget = { kind: "web"; url: string } | ({ kind: "file" } & FileReference);

const POSITION = /(?::(\d+)(?::(\d+)|[-–]\d+)?|#L(\d+)(?:C(\d+))?(?:-L?\d+(?:C\d+)?)?)$/;
const PATH = /^[\p{L}\p{N}_./@+~()[\]$-]+$/u;
const EXTENSION = /\.([a-z][a-z\d]{0,9})$/i;
const MAX_PATH_CHARS = 500;

/** Without a folder or a line, only these tell `main.rs` from `console.log`. */
const KNOWN_EXTENSIONS = new Set(
  `bash c cc cjs cpp cs css csv dart ex exs go gradle h hpp html ini ipynb java js json jsonc jsx kt kts lock lua md mdx
  mjs mts php proto py rb rs scala scss sh sql svelte svg swift tf toml ts tsx txt vue xml yaml yml zig`.split(/\s+/),
);

/** Where a link may lead: to the web, or to a file. Any other scheme leads nowhere. */
export function linkTarget(href: string): LinkTarget | null {
  const trimmed = href.trim();
  if (/^(https?:\/\/|mailto:)/i.test(trimmed)) return URL.canParse(trimmed) ? { kind: "web", url: trimmed } : null;
  const reference = splitPosition(decode(trimmed.replace(/^file:\/\//i, "")));
  const path = reference.path.replace(/[#?].*/s, "");
  if (!path || path.startsWith("//") || path.includes(":")) return null;
  return { kind: "file", ...reference, path };
}

/** Reads `src/app.ts`, `app.ts:12`, `app.ts:12:3` and `app.ts#L12`. Null if the text does not look like a file. */
export function fileReference(text: string): FileReference | null {
  if (text.length > MAX_PATH_CHARS) return null;
  const reference = splitPosition(text);
  const extension = EXTENSION.exec(reference.path)?.[1]?.toLowerCase();
  if (!extension || !PATH.test(reference.path) || reference.path.startsWith("//")) return null;
  const bareExtension = reference.path.length === extension.length + 1;
  const likely = reference.path.includes("/") || (KNOWN_EXTENSIONS.has(extension) && !bareExtension);
  return likely ? reference : null;
}

/** Cuts prose into plain text and file references. Prose needs more evidence than code: `Node.js` is no file. */
export function splitFileReferences(text: string): (string | { text: string; reference: FileReference })[] {
  const pieces: ReturnType<typeof splitFileReferences> = [];
  let end = 0;
  for (const match of text.matchAll(/[\w./@+~:#-]+/g)) {
    if (match[0].length > MAX_PATH_CHARS || !match[0].includes(".")) continue;
    const word = match[0].replace(/[.:]+$/, "");
    const reference = fileReference(word);
    if (!reference || !(reference.line || reference.path.includes("/"))) continue;
    if (!KNOWN_EXTENSIONS.has(reference.path.split(".").at(-1) ?? "")) continue;
    pieces.push(text.slice(end, match.index), { text: word, reference });
    end = match.index + word.length;
  }
  return [...pieces, text.slice(end)].filter((piece) => piece !== "");
}

/** A path relative to the workspace, or null if it lies outside. `folder` is where a relative path starts. */
export function workspacePath(path: string, root: string, folder = ""): string | null {
  const prefix = root.endsWith("/") ? root : `${root}/`;
  if (path.startsWith("/") && !path.startsWith(prefix)) return null;
  const segments: string[] = [];
  for (const segment of (path.startsWith("/") ? path.slice(prefix.length) : `${folder}/${path}`).split("/")) {
    if (segment === "..") {
      if (segments.pop() === undefined) return null;
    } else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return segments.join("/") || null;
}

function splitPosition(text: string): FileReference {
  const match = POSITION.exec(text);
  if (!match) return { path: text };
  const column = match[2] ?? match[4];
  return {
    path: text.slice(0, match.index),
    line: Number(match[1] ?? match[3]),
    ...(column ? { column: Number(column) } : {}),
  };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
