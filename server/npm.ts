/** No install script runs, so nothing of a package does until it is started. */
export const NPM_INSTALL_FLAGS = ["--ignore-scripts", "--save-exact", "--no-audit", "--no-fund"];

/** The telling part of what a failed npm wrote. Older versions begin their lines with `npm ERR!`. */
export function npmError(stderr: string): string {
  const lines = stderr.split("\n").flatMap((line) => /^npm (?:error|ERR!) (.+)/.exec(line)?.[1] ?? []);
  const telling = lines.filter((line) => !/^(code|errno|syscall|A complete log)\b/.test(line));
  return telling.slice(0, 2).join(" ") || stderr.trim().slice(-300) || "npm failed.";
}
