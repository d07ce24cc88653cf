export interface FileQuery {
  path: string;
  line?: number;
  column?: number;
}

/** Reads `path`, `path:line` and `path:line:column`, as compilers print them, and TypeScript's `path(line,column)`. */
export function parseFileQuery(text: string, workspaceRoot: string): FileQuery {
  const query = text.trim();
  const position = /(?::(\d{0,9})(?::(\d{0,9}))?:?|\((\d{1,9}),(\d{1,9})\))$/.exec(query);
  const typed = query.slice(0, position?.index);
  const prefix = [`${workspaceRoot}/`, "./"].find((start) => typed.startsWith(start));
  return {
    path: typed.slice(prefix?.length),
    line: Number(position?.[1] ?? position?.[3]) || undefined,
    column: Number(position?.[2] ?? position?.[4]) || undefined,
  };
}
