import type { Author } from "./session/types";
import type { Entry, Right } from "./team";

/** What the server writes into the page, so that it can draw without a first round trip. */
export interface Boot {
  version: string;
  me: Author;
  workspace: { id: string; name: string; root: string; parentId: string | null };
  /** Whether `/` opens this workspace. */
  isHome: boolean;
  /** What the viewer may do here. The server enforces it; the page only hides what would be refused. */
  rights: Right[];
  /** Null on a one-person server. The workspace is blank on a share link's page, and with an `entry`. */
  team: {
    shared: boolean;
    entry?: Entry;
    /** Whether workspaces run in Kubernetes pods. */
    pods?: boolean;
  } | null;
}

/** Without a team, a browser's calls carry this beside its cookie. */
export const PAGE_KEY_PARAMETER = "page_key";
