import type { Node } from "web-tree-sitter";
import type { Script } from "./syntax";

const UNREADABLE = "Part of this command could not be read with certainty.";
/** Nodes whose children do not cover all of their text. */
const SPARSE = new Set(["string", "heredoc_body", "expansion"]);
const ARITHMETIC = new Set(["arithmetic_expansion", "c_style_for_statement", "subscript"]);

/**
 * The grammar is made for highlighting, and reads some text differently from a shell. This finds the places
 * where that could hide a command, and those where the shell would evaluate a variable as code.
 */
export function audit(root: Node, source: string): Omit<Script, "commands"> {
  const variables = new Set<string>();
  let evaluates = false;
  let doubtful = root.hasError || !isBlank(source.slice(0, root.startIndex) + source.slice(root.endIndex));
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { type, children } = node;
    if (type === "simple_expansion" || type === "expansion") {
      variables.add(children.find((child) => child.type === "variable_name")?.text ?? "");
    }
    evaluates ||= evaluatesValues(node);
    doubtful ||= misread(node, source);
    if (type === "heredoc_redirect" && isQuotedHeredoc(node)) {
      pending.push(...children.filter((child) => child.type !== "heredoc_body"));
    } else {
      for (const child of children) pending.push(child);
    }
  }
  variables.delete("");
  return { variables: [...variables], evaluates, doubts: doubtful ? [UNREADABLE] : [] };
}

export function isQuotedHeredoc(redirect: Node): boolean {
  return /["'\\]/.test(redirect.children.find((child) => child.type === "heredoc_start")?.text ?? "");
}

function evaluatesValues(node: Node): boolean {
  const { type } = node;
  if (ARITHMETIC.has(type) || (type === "compound_statement" && node.firstChild?.type === "((")) {
    return /[a-z_$]/i.test(node.text.slice(1));
  }
  if (type === "expansion") return /^\$\{(!|\(|\w+(@|:[^-+?]|=))/.test(node.text.trimStart());
  // Unquoted, a value can split into `-v` and a subscript.
  if (type === "test_command")
    return node.firstChild?.type === "[" && /[$`*?]/.test(node.text.replace(/"[^"\\]*"/g, ""));
  return type === "test_operator" && /^-(v|R|eq|ne|lt|le|gt|ge)$/.test(node.text);
}

function misread(node: Node, source: string): boolean {
  const gaps = gapsOf(node, source);
  switch (node.type) {
    case "comment":
      return /[^ \t\n;&|(]/.test(source[node.startIndex - 1] ?? " ") || source.endsWith("\\\n", node.startIndex);
    case "raw_string":
    case "ansi_c_string":
      // Inside "${…}" single quotes are ordinary characters. The grammar also lets `\\'` continue a $'…' string.
      if (node.type === "ansi_c_string" && !/^\$'([^'\\]|\\.)*'$/s.test(node.text)) return true;
      return hidesCommand(node.text) && isInExpansion(node);
    case "command_substitution":
      if (node.text.trimStart().startsWith("`") && /[\\#'"]|.`./s.test(node.text.trim())) return true;
      break;
    case "test_command":
      // To a shell, `[` is a plain command, so these end it or redirect it.
      if (node.firstChild?.type === "[" && /[<>|&;\n]/.test(node.text.replace(/"[^"\\]*"/g, ""))) return true;
      break;
    case "heredoc_redirect":
      if (!endsWhereShellWould(node, source)) return true;
      break;
    case "command":
    case "file_redirect":
    case "declaration_command":
    case "unset_command":
      if (gaps.some((gap) => gap.replaceAll("\\\n", "").includes("\n"))) return true;
      break;
    case "word":
      if (/[ \t\n;&|<>()]/.test(node.text.replace(/\\./gs, "")) && !isInExpansion(node)) return true;
      break;
  }
  if (node.childCount === 0) return node.isNamed && hidesCommand(node.text);
  return gaps.some((gap) => (SPARSE.has(node.type) ? hidesCommand(gap) : !isBlank(gap)));
}

function isInExpansion(node: Node): boolean {
  const parent = node.parent;
  return (parent?.type === "concatenation" ? parent.parent : parent)?.type === "expansion";
}

function gapsOf(node: Node, source: string): string[] {
  const gaps: string[] = [];
  let position = node.startIndex;
  for (const child of node.children) {
    gaps.push(source.slice(position, child.startIndex));
    position = child.endIndex;
  }
  return [...gaps, source.slice(position, node.endIndex)];
}

function isBlank(text: string): boolean {
  return !/[^ \t\n]/.test(text.replaceAll("\\\n", ""));
}

function hidesCommand(text: string): boolean {
  return /`|\$[([{]|[<>]\(/.test(text.replaceAll("\\\n", "").replace(/\\./gs, "_"));
}

function endsWhereShellWould(redirect: Node, source: string): boolean {
  const find = (type: string): Node | undefined => redirect.children.find((child) => child.type === type);
  const [start, end] = [find("heredoc_start"), find("heredoc_end")];
  const delimiter = /^(?:'([\w.-]+)'|"([\w.-]+)"|\\?([\w.-]+))$/
    .exec(start?.text ?? "")
    ?.slice(1)
    .join("");
  if (!start || !end || !delimiter) return false;
  const lineEnd = source.indexOf("\n", end.endIndex);
  const body = source.slice(start.endIndex, lineEnd < 0 ? undefined : lineEnd);
  const lines = (isQuotedHeredoc(redirect) ? body : body.replaceAll("\\\n", "")).split("\n").slice(1);
  const indent = find("<<-") ? /^\t+/ : /^/;
  return lines.length > 0 && lines.findIndex((line) => line.replace(indent, "") === delimiter) === lines.length - 1;
}
