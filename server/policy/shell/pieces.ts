import type { Node } from "web-tree-sitter";
import type { Piece } from "./syntax";

const DYNAMIC: Piece = { type: "dynamic" };
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\", "'": "'", '"': '"' };

/** Takes the quoting off one syntax node. */
function piecesOf(node: Node): Piece[] {
  switch (node.type) {
    case "command_name":
    case "concatenation":
      return joinPieces(node.children);
    case "raw_string":
      return [quoted(node.text.slice(1, -1))];
    case "ansi_c_string":
      return [ansiC(node.text.slice(2, -1))];
    case "string":
      return doubleQuoted(node);
    case "simple_expansion":
    case "expansion": {
      const name = /^\$(?:(\w+)|\{(\w+)\})$/.exec(node.text);
      return [name ? { type: "variable", name: name[1] ?? name[2] ?? "" } : DYNAMIC];
    }
    case "command_substitution":
      return [/^(\$\(pwd\)|`pwd`)$/.test(node.text) ? { type: "variable", name: "PWD" } : DYNAMIC];
    case "brace_expression":
      return unquoted(node.text);
    default:
      return node.childCount === 0 ? unquoted(node.text) : [DYNAMIC];
  }
}

/** The pieces of nodes that touch. A bare `$` with more after it begins an expansion that the grammar missed. */
export function joinPieces(nodes: Node[]): Piece[] {
  return nodes.flatMap((node, index) =>
    node.text.endsWith("$") && index < nodes.length - 1 ? [DYNAMIC] : piecesOf(node),
  );
}

function quoted(text: string): Piece {
  return { type: "text", text, quoted: true };
}

function unquoted(text: string): Piece[] {
  return text.split(/(\\.)/s).flatMap((part, index): Piece[] => {
    if (index % 2 === 1) return part === "\\\n" ? [] : [quoted(part.slice(1))];
    if (/["'`]|\$./s.test(part)) return [DYNAMIC];
    return part ? [{ type: "text", text: part, quoted: false }] : [];
  });
}

function doubleQuoted(node: Node): Piece[] {
  const { text, startIndex } = node;
  const literal = (from: number, to: number): Piece => {
    const raw = text.slice(from, to);
    if (/`|\$[\w({[@*#?!$\\-]/.test(raw.replace(/\\[^\n]/g, ""))) return DYNAMIC;
    return quoted(raw.replace(/\\([$`"\\\n])/g, (_, char: string) => (char === "\n" ? "" : char)));
  };
  const pieces: Piece[] = [];
  let position = text.indexOf('"') + 1;
  for (const child of node.namedChildren) {
    if (child.type === "string_content") continue;
    // The grammar counts blanks before an expansion as part of it.
    const blanks = child.text.length - child.text.trimStart().length;
    pieces.push(literal(position, child.startIndex - startIndex + blanks), ...(blanks ? [DYNAMIC] : piecesOf(child)));
    position = child.endIndex - startIndex;
  }
  return [...pieces, literal(position, -1)];
}

function ansiC(body: string): Piece {
  let understood = true;
  const text = body.replace(/\\(x[\da-f]{1,2}|[0-7]{1,3}|.)/gis, (_, code: string) => {
    const value = code.startsWith("x") ? Number.parseInt(code.slice(1), 16) : Number.parseInt(code, 8);
    const char = value > 0 && value < 128 ? String.fromCharCode(value) : ESCAPES[code];
    understood &&= char !== undefined;
    return char ?? "";
  });
  return understood ? quoted(text) : DYNAMIC;
}

/** The word's text, if nothing in it is left to expand. */
export function fixedText(pieces: Piece[]): string | null {
  let text = "";
  for (const piece of pieces) {
    if (piece.type !== "text") return null;
    text += piece.text;
  }
  return text;
}
