/** A node of the Atlassian Document Format, which Jira Cloud uses for descriptions and comments. */
export interface DocumentNode {
  type: string;
  version?: 1;
  text?: string;
  attrs?: { text?: string; url?: string };
  content?: DocumentNode[];
}

const BLOCKS = ["paragraph", "heading", "codeBlock", "tableRow"];

export function toText(node: DocumentNode | null | undefined): string {
  if (!node) return "";
  if (node.type === "hardBreak") return "\n";
  const text = node.text ?? node.content?.map(toText).join("") ?? node.attrs?.text ?? node.attrs?.url ?? "";
  return `${node.type === "listItem" ? "- " : ""}${text}${BLOCKS.includes(node.type) ? "\n" : ""}`;
}

/** A paragraph for each line. The format has no empty text nodes. */
export function fromText(text: string): DocumentNode {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  return {
    type: "doc",
    version: 1,
    content: lines.map((line) => ({ type: "paragraph", content: [{ type: "text", text: line }] })),
  };
}
