import { AppError, type ErrorCode } from "@/lib/errors";
import { listPaths } from "@/lib/git/paths";

const MAX_DETAIL_CHARS = 2_000;

/** The first pattern that matches git's output gives the message. */
const KNOWN_FAILURES: [RegExp, ErrorCode, string][] = [
  [
    /Please tell me who you are|unable to auto-detect email|empty ident name|no (name|email) was given/,
    "unavailable",
    'Git does not know who you are. In a terminal, run git config --global user.name "Your Name" and git config --global user.email you@example.com.',
  ],
  [
    /could not read (Username|Password)|Authentication failed|returned error: 40[13]/,
    "unavailable",
    "The remote needs credentials that git does not have. Set up a credential helper in a terminal, or use an SSH address.",
  ],
  [
    /Host key verification failed/,
    "unavailable",
    "SSH does not know this host yet. Connect to it once from a terminal and check its key.",
  ],
  [
    /Permission denied \(publickey|Permission denied, please try again/,
    "unavailable",
    "The remote accepted none of this machine's SSH keys. Add a key there, or load yours into ssh-agent.",
  ],
  [
    /Could not resolve host|Failed to connect|Connection (refused|timed out)/,
    "unavailable",
    "The remote cannot be reached. Check its address and the network.",
  ],
  [
    /does not appear to be a git repository|repository '.{0,1000}' (does not exist|not found)|Repository not found/,
    "not_found",
    "There is no git repository at the remote's address, or you have no access to it.",
  ],
  [
    /\[rejected\].{0,1000}\((fetch first|non-fast-forward)\)/,
    "conflict",
    "The remote has commits that you do not have. Pull, then push again.",
  ],
  [
    /^CONFLICT \(/m,
    "conflict",
    "The changes conflict. Resolve the files under Conflicts, stage them and commit, or abort.",
  ],
  [
    /you have unmerged files|resolve your current index first|You have not concluded your merge/,
    "conflict",
    "A merge is unfinished. Resolve the files under Conflicts, stage them and commit, or abort.",
  ],
  [
    /There is no tracking information/,
    "bad_request",
    "This branch is not on a remote yet, so there is nothing to pull. Push it first.",
  ],
  [
    /index\.lock': File exists/,
    "conflict",
    "Another git command is running in this repository. Try again when it ends.",
  ],
  [/^(nothing to commit|nothing added to commit|no changes added)/m, "bad_request", "There is nothing to commit."],
  [/^fatal: not a git repository/m, "bad_request", "This folder is not a git repository."],
];

/** Turns the output of a failed git command into an error that names the cause and the next step. */
export function explainFailure(output: string): AppError {
  if (/would be overwritten by/.test(output)) {
    const listed = output.slice(output.indexOf("would be overwritten by"));
    const paths = [...listed.matchAll(/^(?:\t| {2})(.+)$/gm)].map(([, path = ""]) => path);
    return new AppError("conflict", `That would overwrite your changes to ${listPaths(paths)}. Commit them first.`);
  }
  const known = KNOWN_FAILURES.find(([pattern]) => pattern.test(output));
  if (known) return new AppError(known[1], known[2]);
  const detail = output
    .slice(-MAX_DETAIL_CHARS)
    .split("\n")
    .filter((line) => line.trim() && !line.startsWith("hint:"))
    .map((line) => line.replace(/^(fatal|error): /, "").replace(/(:\/\/)[^/@\s]+@/g, "$1"))
    .join("\n");
  return new AppError("bad_request", detail || "Git failed without saying why. A hook may have refused.");
}
