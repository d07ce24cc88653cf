import type { Page } from "@playwright/test";

/** Where one run of a product lives. */
export interface Site {
  folder: string;
  dataDir: string;
  env: NodeJS.ProcessEnv;
  port: number;
  url: string;
  modelUrl: string;
  /** What signs a request in. */
  headers: Record<string, string>;
}

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Text inside the elements that match a CSS selector, their shadow roots included. */
export interface Sight {
  selector: string;
  text: string;
}

export interface SearchApi {
  /** Resolves when the answer is whole. `onText` gets its raw text as it arrives. */
  search(text: string, onText: (text: string) => void): Promise<void>;
  close(): void;
}

export interface ChatApi {
  /** Starts a session with a message, and resolves to its id. `onText` gets the raw stream that carries the reply. */
  start(message: string, onText: (text: string) => void): Promise<string>;
  close(): void;
}

/** What the measures need to know of a product. A part that it lacks is left out. */
export interface Product {
  name: string;
  launch(site: Site): Launch;
  healthPath: string;
  /** Runs once, on a new data folder with the server up. Returns the site's `headers`. */
  signIn?(site: Site): Promise<Record<string, string>>;
  pageUrl(site: Site): string;
  /** What shows when the page can be used. */
  usable: Sight;
  /** Gets the page to where files can be opened. */
  prepareIde?(page: Page): Promise<void>;
  selectors: { quickOpenInput: string; quickOpenOption: string; editor: string; terminal: string };
  searchPage?: { input: string; results: string; needsEnter?: boolean };
  searchApi?(site: Site): SearchApi;
  chat?: {
    composer: string;
    bubble: string;
    log: string;
    api(site: Site): Promise<ChatApi>;
    /** Follows a session on a connection of its own. Returns how to leave. */
    watch?(site: Site, sessionId: string, onText: (text: string) => void): () => void;
    /** With the server stopped, repeats a session's one turn until there are `turns`, and returns the page's address. */
    lengthen(site: Site, sessionId: string, turns: number): string;
  };
}
