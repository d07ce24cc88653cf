import { delimiter, dirname } from "node:path";
import { contains } from "./confinement";

type Variables = Record<string, string | undefined>;

const SERVER_SETTINGS = /^(NODE_ENV|PORT|WHEELHOUSE_.*|__NEXT_.*|NEXT_(RUNTIME|DEPLOYMENT_ID)|TURBOPACK)$/;
const PROVIDER_SETTINGS = /^(ANTHROPIC|OPENAI|GEMINI|GOOGLE_GEMINI|Z_AI|CUSTOM)_(API_KEY|AUTH_TOKEN|(API_)?BASE_URL)$/;
/** What `npm start` and `npx` add. Left in place, they aim a workspace's own npm at our package and break nvm. */
const ADDED_BY_NPM = /^(npm_.*|INIT_CWD|NODE|COLOR)$/;
const NPM_NETWORK_SETTINGS = /^npm_config_(registry|proxy|https_proxy|cafile)$/;

/** The environment of the person who started the server, without what belongs to the server. */
export function userEnvironment(env: Variables, packageRoot: string): Record<string, string> {
  const viaNpm = env.npm_execpath !== undefined;
  const result: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || SERVER_SETTINGS.test(name) || PROVIDER_SETTINGS.test(name)) continue;
    if (viaNpm && ADDED_BY_NPM.test(name) && !NPM_NETWORK_SETTINGS.test(name)) continue;
    result[name] = value;
  }
  // npm fills this in when it is unset.
  if (viaNpm && result.EDITOR === "vi") delete result.EDITOR;
  if (viaNpm && result.PATH) result.PATH = withoutNpmFolders(result.PATH, packageRoot);
  return result;
}

/** npm puts `node_modules/.bin` of the package and of each folder above it on PATH, then its node-gyp folder. */
function withoutNpmFolders(path: string, packageRoot: string): string {
  const folders = path.split(delimiter);
  const last = folders.findLastIndex((folder) => folder.endsWith("/node-gyp-bin"));
  const isAdded = (folder: string, index: number): boolean =>
    folder.endsWith("/node-gyp-bin") ||
    (folder.endsWith("/node_modules/.bin") && (index < last || contains(dirname(dirname(folder)), packageRoot)));
  return folders.filter((folder, index) => !isAdded(folder, index)).join(delimiter);
}

export function overlay(base: Record<string, string>, changes: Record<string, string | null>): Record<string, string> {
  const entries = Object.entries({ ...base, ...changes });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
}
