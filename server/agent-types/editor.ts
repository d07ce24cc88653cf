import { join } from "node:path";
import PQueue from "p-queue";
import { DEFINITION_DEFAULTS, type DefinitionEdit, type Group } from "@/lib/agent-types/definitions";
import { type Template, type TemplateEdit, templateEditSchema } from "@/lib/agent-types/templates";
import { AppError } from "@/lib/errors";
import type { GuidanceKind } from "@/lib/guidance";
import { editConfigText, parseConfig, readConfigText, writeConfigText } from "@/server/store/config-files";
import {
  buildCatalogue,
  type Catalogue,
  type ConfigFile,
  changedFields,
  type Edits,
  editsSchema,
  GROUP_FILES,
  SHIPPED,
  templateEdit,
  withEdit,
} from "./catalogue";
import { groupUsers, type Known, problemsOf, templateUsers } from "./cross-check";

const FILES = Object.keys(editsSchema.shape) as ConfigFile[];
const EMPTY = '{\n  "version": "1.0"\n}\n';

export interface EditorHost {
  folder: string;
  current(): Catalogue;
  /** With a catalogue, the MCP servers whose tools it names are asked for them. */
  known(catalogue?: Catalogue): Promise<Known>;
  typeUsers(name: string): Promise<string[]>;
  /** Takes a checked configuration into use. */
  adopt(edits: Edits): Promise<void>;
}

/** Values to set in one file, by path. Undefined removes. */
type Change = { file: ConfigFile; values: [at: string[], value: unknown][] };

/** `create` refuses a name that is taken. `rename` is the new name. */
interface SaveOptions {
  create?: boolean;
  rename?: string;
}

/** Reads and edits the installation's config files. Each edit starts from the files as they are on disk now. */
export class CatalogueEditor {
  readonly #queue = new PQueue({ concurrency: 1 });

  constructor(private readonly host: EditorHost) {}

  reload({ asksServers }: { asksServers: boolean }): Promise<void> {
    return this.#queue.add(async () => {
      const edits = this.#parse(await this.#read());
      const catalogue = buildCatalogue(edits);
      refuse(problemsOf(catalogue, await this.host.known(asksServers ? catalogue : undefined)));
      await this.host.adopt(edits);
    });
  }

  saveType(name: string, edit: DefinitionEdit, { create, rename = name }: SaveOptions = {}): Promise<void> {
    return this.#edit(async ({ types }) => {
      checkName("agent type", types, name, rename, create);
      const next = changedFields(SHIPPED.types[rename] ?? DEFINITION_DEFAULTS, { ...types[name], ...edit });
      const removal = rename === name ? [] : await this.#typeRemoval(name);
      return { file: "agents_config.json", values: [[["agents", rename], next], ...removal] };
    });
  }

  deleteType(name: string): Promise<void> {
    return this.#edit(async ({ types }) => {
      mustExist("agent type", types, name);
      return { file: "agents_config.json", values: await this.#typeRemoval(name) };
    });
  }

  /** `sections`, if given, is the template's whole list. */
  saveTemplate(name: string, edit: TemplateEdit, { create, rename = name }: SaveOptions = {}): Promise<void> {
    return this.#edit((catalogue) => {
      checkName("template", catalogue.templates, name, rename, create);
      const next = templateEdit(rename, withEdit(catalogue.templates[name], edit));
      const removal = rename === name ? [] : templateRemoval(catalogue, name);
      return { file: "prompts_config.json", values: [[["agents", rename], next], ...removal] };
    });
  }

  /** Edits a template as it stands when its turn comes, so that edits made at once all count. */
  changeTemplate(name: string, change: (template: Template) => TemplateEdit): Promise<void> {
    return this.#edit(({ templates }) => {
      mustExist("template", templates, name);
      const template = templates[name] as Template;
      const next = templateEdit(name, withEdit(template, templateEditSchema.parse(change(template))));
      return { file: "prompts_config.json", values: [[["agents", name], next]] };
    });
  }

  deleteTemplate(name: string): Promise<void> {
    return this.#edit((catalogue) => {
      mustExist("template", catalogue.templates, name);
      return { file: "prompts_config.json", values: templateRemoval(catalogue, name) };
    });
  }

  /** Drops the installation's edits of a shipped type or template. */
  reset(kind: "types" | "templates", name: string): Promise<void> {
    return this.#edit(() => {
      mustExist(kind === "types" ? "shipped agent type" : "shipped template", SHIPPED[kind], name);
      return {
        file: kind === "types" ? "agents_config.json" : "prompts_config.json",
        values: [[["agents", name], undefined]],
      };
    });
  }

  saveGroup(kind: GuidanceKind, group: Group, { create }: Pick<SaveOptions, "create"> = {}): Promise<void> {
    return this.#edit(({ groups }, edits) => {
      checkName(`${kind} group`, byId(groups[kind]), group.id, group.id, create);
      const file = GROUP_FILES[kind];
      return { file, values: [[["groups"], Object.values(byId([...edits[file].groups, group]))]] };
    });
  }

  deleteGroup(kind: GuidanceKind, id: string): Promise<void> {
    return this.#edit(async (catalogue, edits) => {
      const file = GROUP_FILES[kind];
      mustExist(`${kind} group`, byId(catalogue.groups[kind]), id);
      const members =
        id === "default" || (await this.host.known()).groups[kind].includes(id) ? [`the ${kind}s in it`] : [];
      mustBeUnused(`${kind} group`, id, [...groupUsers(catalogue, kind, id), ...members]);
      return { file, values: [[["groups"], edits[file].groups.filter((group) => group.id !== id)]] };
    });
  }

  async #typeRemoval(name: string): Promise<Change["values"]> {
    mustBeUnused("agent type", name, await this.host.typeUsers(name));
    return [[["agents", name], name in SHIPPED.types ? null : undefined]];
  }

  #edit(decide: (catalogue: Catalogue, edits: Edits) => Change | Promise<Change>): Promise<void> {
    return this.#queue.add(async () => {
      const texts = await this.#read();
      const before = this.#parse(texts);
      const { file, values } = await decide(buildCatalogue(before), before);
      const text = values.reduce((current, [at, value]) => editConfigText(current, at, value), texts[file]);
      const after = this.#parse({ ...texts, [file]: text });
      // A fault that was there before, such as a provider since removed, must not block the edits that mend it.
      const catalogue = buildCatalogue(after);
      const known = await this.host.known(catalogue);
      const old = problemsOf(this.host.current(), known);
      refuse(problemsOf(catalogue, known).filter((problem) => !old.includes(problem)));
      await writeConfigText(join(this.host.folder, file), text);
      await this.host.adopt(after);
    });
  }

  async #read(): Promise<Record<ConfigFile, string>> {
    const texts = await Promise.all(
      FILES.map(async (file) => [file, (await readConfigText(join(this.host.folder, file))) ?? EMPTY]),
    );
    return Object.fromEntries(texts);
  }

  #parse(texts: Record<ConfigFile, string>): Edits {
    const parsed = FILES.map((file) => [
      file,
      parseConfig<unknown>(join(this.host.folder, file), texts[file], editsSchema.shape[file]),
    ]);
    return Object.fromEntries(parsed);
  }
}

function templateRemoval(catalogue: Catalogue, name: string): Change["values"] {
  mustBeUnused("template", name, templateUsers(catalogue, name));
  return [[["agents", name], name in SHIPPED.templates ? null : undefined]];
}

function byId(groups: Group[]): Record<string, Group> {
  return Object.fromEntries(groups.map((group) => [group.id, group]));
}

function refuse(problems: string[]): void {
  if (problems.length > 0) throw new AppError("bad_request", problems.join(" "));
}

function checkName(what: string, existing: object, name: string, rename: string, create: boolean | undefined): void {
  if (rename !== name) mustExist(what, existing, name);
  if ((create || rename !== name) && Object.hasOwn(existing, rename))
    throw new AppError("bad_request", `The ${what} "${rename}" already exists.`);
}

function mustExist(what: string, existing: object, name: string): void {
  if (!Object.hasOwn(existing, name)) throw new AppError("not_found", `There is no ${what} "${name}".`);
}

function mustBeUnused(what: string, name: string, users: string[]): void {
  if (users.length > 0) throw new AppError("conflict", `The ${what} "${name}" is in use by ${users.join(", ")}.`);
}
