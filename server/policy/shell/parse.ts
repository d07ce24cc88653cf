import { readFile } from "node:fs/promises";
import type { Node, Parser } from "web-tree-sitter";
import { assetPath } from "@/server/assets";
import { audit, isQuotedHeredoc } from "./audit";
import { fixedText, joinPieces } from "./pieces";
import type { Script, ShellCommand, ShellWord } from "./syntax";

export const MAX_SCRIPT_CHARS = 200_000;
const MAX_DEPTH = 400;
/** Parsing and walking the tree hold up the server. A long here-document or string is only a few nodes. */
const MAX_NODES = 20_000;
/** Processor time, so that a busy machine gives the same answer. */
const MAX_PARSE_MS = 250;
const TOO_INTRICATE = "The command is too intricate to check.";
const LOOPS = new Set(["for_statement", "c_style_for_statement", "while_statement", "function_definition"]);

let loading: Promise<Parser> | undefined;

async function loadParser(): Promise<Parser> {
  const { Language, Parser } = await import("web-tree-sitter");
  await Parser.init({ locateFile: () => assetPath("web-tree-sitter.wasm") });
  return new Parser().setLanguage(await Language.load(await readFile(assetPath("tree-sitter-bash.wasm"))));
}

/** Lists the commands in shell text without running any of it. Whatever it cannot vouch for becomes a doubt. */
export async function parseScript(text: string): Promise<Script> {
  if (text.length > MAX_SCRIPT_CHARS)
    return unread("The command is longer than 200,000 characters, too long to check.");
  loading ??= loadParser();
  const parser = await loading;
  const source = text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const before = process.cpuUsage();
  const started = performance.now();
  const isOverdue = (): boolean =>
    performance.now() - started > MAX_PARSE_MS && process.cpuUsage(before).user / 1000 > MAX_PARSE_MS;
  const tree = parser.parse(source, null, { progressCallback: isOverdue });
  if (!tree) {
    parser.reset();
    return unread(TOO_INTRICATE);
  }
  try {
    if (tree.rootNode.descendantCount > MAX_NODES) return unread(TOO_INTRICATE);
    const collector = new Collector(source);
    collector.visit(tree.rootNode, { after: null, repeats: false, depth: 0 });
    const script = { ...audit(tree.rootNode, source), commands: collector.commands };
    if (collector.tooDeep) script.doubts.push("The command is nested too deeply to check.");
    // A shell keeps the carriage return, which moves the end of a continued line or a here-document.
    if (text.includes("\0") || (text.includes("\r") && /\\\r|<</.test(text))) {
      script.doubts.push("The command has control characters that change its meaning.");
    }
    return script;
  } finally {
    tree.delete();
  }
}

function unread(doubt: string): Script {
  return { commands: [], variables: [], evaluates: false, doubts: [doubt] };
}

interface Scope {
  after: ShellCommand | null;
  repeats: boolean;
  depth: number;
}

class Collector {
  readonly commands: ShellCommand[] = [];
  tooDeep = false;
  readonly #byNode = new Map<number, ShellCommand>();

  constructor(private readonly source: string) {}

  /** Returns the command whose success the node's success proves, if there is one. */
  visit(node: Node, outer: Scope): ShellCommand | null {
    if (outer.depth > MAX_DEPTH) {
      this.tooDeep = true;
      return null;
    }
    const scope = { ...outer, depth: outer.depth + 1, repeats: outer.repeats || LOOPS.has(node.type) };
    switch (node.type) {
      case "command":
        return this.#command(node, scope);
      case "declaration_command":
      case "unset_command":
        return this.#declaration(node, scope);
      case "redirected_statement":
        return this.#redirected(node, scope);
      case "list": {
        const [left, right] = node.namedChildren.filter((child) => child.type !== "comment");
        const first = left ? this.visit(left, scope) : null;
        const both = node.children.some((child) => child.type === "&&");
        const second = right ? this.visit(right, { ...scope, after: both ? first : null }) : null;
        return both ? second : null;
      }
      case "file_redirect":
      case "herestring_redirect":
      case "heredoc_redirect":
        this.#redirect(node, this.#add(scope), scope);
        return null;
      case "variable_assignment":
      case "for_statement":
        this.#add(scope).assigns.push(
          (node.childForFieldName("name") ?? node.childForFieldName("variable"))?.text ?? "",
        );
        break;
      case "function_definition":
        // A function can take the name of a harmless program, so its name is judged as a command too.
        this.#add(scope).words.push({
          source: `${node.childForFieldName("name")?.text}()`,
          pieces: [{ type: "dynamic" }],
        });
        break;
    }
    const together = node.type === "pipeline";
    for (const [index, child] of node.namedChildren.entries()) {
      this.visit(child, (together || index === 0) && !scope.repeats ? scope : { ...scope, after: null });
    }
    return null;
  }

  #add({ after, repeats }: Scope): ShellCommand {
    const command = { words: [], assigns: [], redirects: [], input: null, after, repeats };
    this.commands.push(command);
    return command;
  }

  #command(node: Node, scope: Scope): ShellCommand {
    const command = this.#add(scope);
    this.#byNode.set(node.id, command);
    const words: Node[] = [];
    for (const child of node.children) {
      if (child.type.endsWith("_redirect")) {
        this.#redirect(child, command, scope);
      } else if (child.type === "variable_assignment") {
        command.assigns.push(child.childForFieldName("name")?.text ?? "");
        for (const part of child.namedChildren) this.visit(part, scope);
      } else if (child.type !== "comment") {
        words.push(child);
        this.visit(child, scope);
      }
    }
    command.words = [...this.#words(words), ...command.words];
    return command;
  }

  /** `export A=1` and its kin. Options can make a value code, as with `declare -i`, so those are not understood. */
  #declaration(node: Node, scope: Scope): ShellCommand {
    const command = this.#add(scope);
    for (const child of node.namedChildren) {
      if (child.type === "variable_name") command.assigns.push(child.text);
      else if (child.type !== "variable_assignment")
        command.words = [{ source: node.text, pieces: [{ type: "dynamic" }] }];
      this.visit(child, scope);
    }
    return command;
  }

  /** The grammar hangs a redirect on a whole list or pipeline, where a shell gives it to the last command. */
  #redirected(node: Node, scope: Scope): ShellCommand | null {
    const body = node.childForFieldName("body");
    const proven = body ? this.visit(body, scope) : null;
    let last = body;
    while (last && ["list", "pipeline", "negated_command"].includes(last.type)) last = last.lastNamedChild;
    const owner = (last && this.#byNode.get(last.id)) ?? this.#add({ ...scope, after: null });
    this.#byNode.set(node.id, owner);
    const redirects = node.namedChildren.filter((child) => child.id !== body?.id);
    for (const child of redirects) this.#redirect(child, owner, { ...scope, after: owner.after });
    return redirects.some((child) => child.type === "heredoc_redirect") ? null : proven;
  }

  #redirect(node: Node, command: ShellCommand, scope: Scope): void {
    if (node.type === "heredoc_redirect") {
      this.#heredoc(node, command, scope);
      return;
    }
    const operator = node.children.find((child) => !child.isNamed)?.type ?? "";
    const operands = node.namedChildren.filter((child) => child.type !== "file_descriptor");
    for (const operand of operands) this.visit(operand, scope);
    const words = this.#words(operands);
    const target = operator.endsWith("-") ? undefined : words.shift();
    command.words.push(...words);
    if (!target || operands[0]?.type === "process_substitution") return;
    if (node.type === "herestring_redirect") command.input = fixedText(target.pieces);
    else if (!(operator.endsWith("&") && /^(\d+|-)$/.test(target.source))) {
      command.redirects.push({ access: operator.includes(">") ? "write" : "read", target });
    }
  }

  #heredoc(node: Node, command: ShellCommand, scope: Scope): void {
    const words = node.childrenForFieldName("argument");
    command.words.push(...this.#words(words));
    for (const child of node.namedChildren) {
      if (child.type.endsWith("_redirect")) this.#redirect(child, command, scope);
      else this.visit(child, { ...scope, after: null });
    }
    const body = node.namedChildren.find((child) => child.type === "heredoc_body")?.text ?? "";
    command.input = isQuotedHeredoc(node) || !/[$`\\]/.test(body) ? body : null;
  }

  /** Nodes with nothing but line continuations between them are one word. */
  #words(nodes: Node[]): ShellWord[] {
    const groups: Node[][] = [];
    for (const [index, node] of nodes.entries()) {
      const previous = nodes[index - 1];
      if (previous && /^(\\\n)*$/.test(this.source.slice(previous.endIndex, node.startIndex)))
        groups.at(-1)?.push(node);
      else groups.push([node]);
    }
    return groups.map((group) => ({ source: group.map((node) => node.text).join(""), pieces: joinPieces(group) }));
  }
}
