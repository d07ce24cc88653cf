import type { Tool } from "./types";

/** The tools that the built-in agent can be given, apart from those of MCP servers. */
export class ToolRegistry {
  readonly #loaders: (() => Tool[] | Promise<Tool[]>)[] = [];
  #tools: Promise<Tool[]> | null = null;

  /** `load` is called on first use, so registering costs nothing at start. */
  register(load: () => Tool[] | Promise<Tool[]>): void {
    this.#loaders.push(load);
    this.#tools = null;
  }

  /** In the order of registration. A later tool replaces an earlier one of the same name. */
  list(): Promise<Tool[]> {
    this.#tools ??= Promise.all(this.#loaders.map((load) => load())).then((groups) => [
      ...new Map(groups.flat().map((tool) => [tool.name, tool])).values(),
    ]);
    return this.#tools;
  }
}
