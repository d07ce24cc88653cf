import { posix } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { isWithin } from "../places";
import { names, parseOptions, requireKnown, through, word } from "./options";
import type { Call, Validator, Word } from "./types";

const READS = new Set(names("ps images ls list version info logs top stats port history"));
const WORKS = new Set(names("build run create pull start stop restart tag inspect config up down wait"));
const GROUPS = new Set(names("container image volume network system builder buildx"));
const COMPOSE_FILES = ["compose", "docker-compose"].flatMap((base) =>
  [".yaml", ".yml", ".override.yaml", ".override.yml"].map((ending) => base + ending),
);
const NAMESPACES = names("network net pid ipc uts userns cgroupns");
const VALUED = `-v -e -p -w -u -h -l -m -f --volume --mount --env --env-file --publish --workdir --user --name --label --memory
  --cpus --entrypoint --platform --file --cap-add --cap-drop --device --security-opt --volumes-from --build-arg --target --tag
  --output --secret --opt ${NAMESPACES.map((name) => `--${name}`).join(" ")}`;
const ESCAPES = names("privileged cap-add device device-cgroup-rule security-opt volumes-from allow use-api-socket");

function refuse(call: Call, what: string): void {
  call.report("deny", `With ${what}, a container can take over the host.`);
}

async function mount(call: Call, source: string, from = "."): Promise<void> {
  if (source.includes("$")) return call.report("unknown", `Which folder ${source} mounts is only known when it runs.`);
  if (!/^[./~]/.test(source)) return;
  const path = posix.resolve(call.cwd, from, source);
  if (source.startsWith("~") || !isWithin(call.root, path)) refuse(call, `a mount of ${source}`);
  else await call.touch("use", [word(path)]);
}

/** The grammar of these options varies, so the container's own command is searched too: a false alarm costs less. */
async function checkOptions(call: Call, args: Word[]): Promise<void> {
  const options = parseOptions(args, VALUED);
  requireKnown(call, args);
  for (const { name, value } of options.flags) {
    const text = value?.known ? value.text : "";
    const key = name.replace(/^--/, "");
    // This option may itself be the value of one that we do not know, which would make its "value" an option.
    if (/^-./.test(text)) call.report("unknown", `The guard cannot tell what ${text} belongs to.`, "none");
    if (ESCAPES.includes(key) && text !== "false" && !text.startsWith("no-new-privileges")) refuse(call, name);
    if (NAMESPACES.includes(key) && /^(name=)?host\b|^(container|ns):/i.test(text)) refuse(call, `${name} ${text}`);
    if (name === "-v" || name === "--volume") await mount(call, text.includes(":") ? (text.split(":")[0] ?? "") : "");
    if (["mount", "secret", "output", "opt"].includes(key)) {
      for (const [, source = ""] of text.matchAll(/\b(?:source|src|device|dest)=([^,"]*)/gi)) await mount(call, source);
    }
  }
  await call.touch("use", options.values("-f --file --env-file --output"));
}

const volume = z.union([z.string(), z.looseObject({ source: z.string().optional() })]);
const composeSchema = z.looseObject({
  services: z.record(z.string(), z.looseObject({ volumes: z.array(volume).optional() })).default({}),
  volumes: z
    .record(
      z.string(),
      z.looseObject({ driver_opts: z.looseObject({ device: z.string().optional() }).optional() }).nullable(),
    )
    .optional(),
  secrets: z.record(z.string(), z.looseObject({ file: z.string().optional() })).optional(),
  configs: z.record(z.string(), z.looseObject({ file: z.string().optional() })).optional(),
});

async function checkComposeFile(call: Call, path: string, text: string): Promise<void> {
  let file: z.infer<typeof composeSchema>;
  try {
    file = composeSchema.parse(parse(text, { merge: true, logLevel: "error" }));
  } catch {
    return call.report("unknown", `${path} could not be read as a compose file.`);
  }
  const sources = [
    ...Object.values(file.volumes ?? {}).map((entry) => entry?.driver_opts?.device),
    ...[...Object.values(file.secrets ?? {}), ...Object.values(file.configs ?? {})].map((entry) => entry.file),
  ];
  for (const service of Object.values(file.services)) {
    for (const key of names("privileged cap_add devices security_opt volumes_from use_api_socket")) {
      if (service[key] && !/^(false|no-new-privileges(.true)?)$/.test(String(service[key])))
        refuse(call, `${key} in ${path}`);
    }
    for (const key of names("network_mode pid ipc uts userns_mode cgroup")) {
      if (service[key] === "host") refuse(call, `${key}: host in ${path}`);
      else if (String(service[key]).includes("$"))
        call.report("unknown", `${key} in ${path} is only known when it runs.`);
    }
    if (service.extends || service.provider || file.include)
      call.report("unknown", `${path} takes settings from elsewhere.`);
    for (const entry of service.volumes ?? []) {
      sources.push(typeof entry !== "string" ? entry.source : /[:$]/.test(entry) ? entry.split(":")[0] : undefined);
    }
  }
  for (const source of sources) if (source) await mount(call, source, posix.dirname(path));
}

async function checkComposeFiles(call: Call, named: Word[]): Promise<void> {
  let found = false;
  for (const path of named.length > 0 ? named.map(({ text }) => text) : COMPOSE_FILES) {
    const text = await call.readText(path);
    if (text !== null) await checkComposeFile(call, path, text);
    else if (named.length > 0) call.report("unknown", `${path} is not a file in the workspace.`);
    found ||= text !== null;
  }
  if (!found) call.report("unknown", "No compose file was found to check.");
}

async function check(call: Call): Promise<void> {
  const global = parseOptions(call.args, "-H -c -l --host --context --config --log-level", true);
  let isCompose = call.program.endsWith("compose");
  let rest = isCompose ? call.args : global.operands;
  if (!isCompose && global.flags.some(({ name }) => name !== "--version" && name !== "-v")) {
    call.report("unknown", "This may address another Docker host.");
  }
  if (rest[0]?.text === "compose") isCompose = true;
  if (rest[0]?.text === "compose" || GROUPS.has(rest[0]?.text ?? "")) rest = rest.slice(1);
  const own = parseOptions(rest, "-f -p --file --project-name --profile --env-file --project-directory", true);
  const [subcommand, ...args] = own.operands;
  if (!subcommand || !requireKnown(call, [subcommand]) || READS.has(subcommand.text)) return;

  const command = subcommand.text;
  if (command === "push" || command === "publish" || args.some(({ text }) => text === "--push")) {
    return call.report("deny", "Agents may not publish images.");
  }
  if (command !== "down") await checkOptions(call, args);
  if (isCompose && names("up run create start restart build").includes(command)) {
    if (own.has("--project-directory")) call.report("unknown", "The compose project lies in another folder.");
    await checkComposeFiles(call, own.values("-f --file"));
  }
  if (
    names("prune rm rmi kill").includes(command) ||
    (command === "down" && parseOptions(args).has("-v --volumes --rmi"))
  ) {
    call.report("risky", "This removes containers, images or volumes, which undo does not cover.");
  } else if (WORKS.has(command)) {
    call.report("run", `This runs ${call.program} ${command}.`, through(call, subcommand));
    if (command === "build") await call.touch("use", parseOptions(args, `${VALUED} -t`).operands);
  } else {
    call.report("unknown", `${call.program} ${command} is not among the subcommands that run unasked.`);
  }
}

export const dockerValidator: Validator = {
  programs: names("docker podman nerdctl docker-compose podman-compose"),
  check,
};
