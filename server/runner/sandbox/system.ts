import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync } from "node:fs";

/** Not under /home, where a workspace could lie inside it. */
export const SANDBOX_HOME = "/sandbox/home";
export const SANDBOX_HOSTNAME = "wheelhouse";
/** A workspace does not see its worktrees, so git must not take them for deleted. */
export const GIT_CONFIG =
  "[user]\nname = Wheelhouse\nemail = team@wheelhouse.invalid\n[gc]\nworktreePruneExpire = never\n";

const PROGRAM_FOLDERS = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];
/** The rest of /etc is left out: it is where the server's own keys and certificates are usually kept. */
const SETTINGS =
  /^(alternatives|bash\.bashrc|bash_completion(\.d)?|ca-certificates|crypto-policies|debian_version|fonts|inputrc|java.*|ld\.so\..*|locale\..*|localtime|magic|mime\.types|nsswitch\.conf|os-release|perl|php|profile|protocols|python3.*|R|services|shells|terminfo|timezone|vim|zsh)$/;
const CERTIFICATES = [
  "ssl/certs",
  "ssl/cert.pem",
  "ssl/openssl.cnf",
  "pki/ca-trust",
  "pki/tls/certs",
  "pki/tls/cert.pem",
];
/** Where slirp4netns answers DNS. */
const NAME_SERVER = "10.0.2.3";

/** The parts of the machine that every sandbox shows, read-only. */
export function systemPaths(): { readable: string[]; links: [target: string, path: string][] } {
  const settings = [...readdirSync("/etc").filter((name) => SETTINGS.test(name)), ...CERTIFICATES];
  const paths = [...PROGRAM_FOLDERS, ...settings.map((name) => `/etc/${name}`)].filter((path) => existsSync(path));
  const isLink = (path: string): boolean => lstatSync(path).isSymbolicLink();
  return {
    readable: paths.map((path) => realpathSync(path)),
    links: paths.filter(isLink).map((path) => [readlinkSync(path), path]),
  };
}

export function account(): { uid: number; gid: number } {
  return { uid: process.getuid?.() ?? 0, gid: process.getgid?.() ?? 0 };
}

/** The files of /etc that differ in a sandbox. */
export function systemFiles(): Record<string, string> {
  const { uid, gid } = account();
  const search = readText("/etc/resolv.conf").match(/^search .*\n/m)?.[0] ?? "";
  return {
    "/etc/passwd": `sandbox:x:${uid}:${gid}::${SANDBOX_HOME}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n`,
    "/etc/group": `sandbox:x:${gid}:\nnogroup:x:65534:\n`,
    "/etc/hosts": `127.0.0.1 localhost ${SANDBOX_HOSTNAME}\n${readText("/etc/hosts")}`,
    "/etc/resolv.conf": `nameserver ${NAME_SERVER}\n${search}`,
    "/etc/gitconfig": GIT_CONFIG,
  };
}

function readText(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8") : "";
}
