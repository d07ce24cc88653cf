import { isBuiltin } from "node:module";
import { posix } from "node:path";
import { build } from "esbuild";

/** The server's layers, lowest first. A part that is not named is a service if it is a folder, else a helper. */
const LAYERS = ["helpers", "foundations", "services", "API", "entry points"] as const;
const LAYER_OF: Record<string, (typeof LAYERS)[number]> = {
  "server/auth": "foundations",
  "server/runner": "foundations",
  "server/store": "foundations",
  "server/options.ts": "services",
  "server/api": "API",
  "server/app.ts": "entry points",
  "server/cli.ts": "entry points",
  "server/main.ts": "entry points",
  "server/run-command": "entry points",
};

/** What each folder may import of the project, besides itself. The first match counts. */
const MAY_IMPORT: [folder: string, targets: string[]][] = [
  ["lib/", []],
  ["plugins/", []],
  ["components/ui/", ["lib/", "components/i18n/", "components/api/boot.ts"]],
  ["components/api/", ["lib/", "components/i18n/"]],
  ["components/", ["lib/", "config/"]],
  ["app/", ["lib/", "components/"]],
  ["server/", ["lib/", "config/", "plugins/", "package.json"]],
];

interface Import {
  file: string;
  /** A path from the root, or the name of a package. */
  target: string;
  isOurs: boolean;
}

/** Each import in `files` that goes the wrong way, as a sentence. Imports of types alone may go any way. */
export async function brokenImportRules(root: string, files: string[]): Promise<string[]> {
  const imports = await runtimeImports(root, files);
  const acrossServer = imports.filter(
    ({ file, target }) => file.startsWith("server/") && target.startsWith("server/") && partOf(file) !== partOf(target),
  );
  const upward = acrossServer.filter(({ file, target }) => rankOf(target) > rankOf(file));
  const level = acrossServer.filter(({ file, target }) => rankOf(target) === rankOf(file));
  const say = (reason: string) => (each: Import) => `${each.file} imports ${each.target}, ${reason}`;
  return [
    ...imports.filter(isOutOfReach).map(say("which its folder may not use")),
    ...upward.map(say("which is in a higher layer")),
    ...level.filter((each) => closesCycle(each, level)).map(say("which leads back to it")),
  ];
}

/** As the bundler sees them, so with dynamic imports and without those of types. */
async function runtimeImports(root: string, files: string[]): Promise<Import[]> {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: files.map((file, index) => ({ in: `./${file}`, out: String(index) })),
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true, jsx: "react-jsx" } },
    bundle: true,
    external: ["*"],
    format: "esm",
    metafile: true,
    outdir: "unused",
    write: false,
  });
  const known = new Set(files);
  return files.flatMap((file) =>
    (metafile.inputs[file]?.imports ?? []).map(({ path }) => {
      if (!/^(\.|@\/)/.test(path)) return { file, target: path, isOurs: false };
      const stem = path.startsWith("@/") ? path.slice(2) : posix.join(posix.dirname(file), path);
      const candidates = [".ts", ".tsx", "/index.ts", "/index.tsx"].map((ending) => stem + ending);
      return { file, target: candidates.find((candidate) => known.has(candidate)) ?? stem, isOurs: true };
    }),
  );
}

function isOutOfReach({ file, target, isOurs }: Import): boolean {
  if (!isOurs) return isBuiltin(target) && !/^(server|plugins)\//.test(file);
  const rule = MAY_IMPORT.find(([folder]) => file.startsWith(folder));
  return !rule?.flat().some((allowed) => target.startsWith(allowed));
}

/** A folder or a file directly under `server/`. */
function partOf(path: string): string {
  return path.split("/", 2).join("/");
}

function rankOf(path: string): number {
  const part = partOf(path);
  return LAYERS.indexOf(LAYER_OF[part] ?? (part === path ? "helpers" : "services"));
}

function closesCycle({ file, target }: Import, imports: Import[]): boolean {
  const reached = new Set([partOf(target)]);
  // A set's iterator also visits what is added on the way.
  for (const part of reached) {
    for (const each of imports) if (partOf(each.file) === part) reached.add(partOf(each.target));
  }
  return reached.has(partOf(file));
}
