import type { Author } from "./session/types";

/** What the server writes into the page, so that it can draw without a first round trip. */
export interface Boot {
  version: string;
  me: Author;
  workspace: { id: string; name: string; root: string; parentId: string | null };
  /** Whether `/` opens this workspace. */
  isHome: boolean;
}
