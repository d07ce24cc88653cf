import { posix } from "node:path";
import { z } from "zod";
import { createEmitter } from "@/lib/emitter";
import { AppError } from "@/lib/errors";
import { abortable } from "@/lib/waiting";
import type { LiveChange } from "@/server/documents/types";
import type { Deps } from "@/server/services";
import type { Setting } from "@/server/store/settings";
import { type Definition, definitionSchema, shippedDefinitions } from "./definitions";
import type { LanguageServer } from "./language-server";
import { locate } from "./requests";
import { Slot } from "./slot";
import type { Languages, Problem, ServerStatus, SourcePosition } from "./types";

/** How long an agent waits for a file's problems, the server's start included. */
const CHECK_MS = 15_000;

type LanguageDeps = Deps<"config" | "log" | "lifetime" | "settings" | "workspaces" | "documents">;

export function createLanguages({ config, log, lifetime, settings, workspaces, documents }: LanguageDeps): Languages {
  const saved = settings.define("languages.servers", z.array(definitionSchema), []);
  const slots = new Map<string, Map<string, Slot>>();
  const changes = createEmitter();
  let known: Definition[] | undefined;
  let closed = false;

  /** Added servers come first, so that one can take over a file ending. */
  function definitions(): Definition[] {
    if (known) return known;
    const own = saved.get();
    const shipped = shippedDefinitions().map((definition) => own.find(({ id }) => id === definition.id) ?? definition);
    known = [...own.filter((definition) => !shipped.includes(definition)), ...shipped];
    return known;
  }

  function definitionOf(id: string): Definition {
    const definition = definitions().find((other) => other.id === id);
    if (!definition) throw new AppError("not_found", `There is no language server named ${id}.`);
    return definition;
  }

  function definitionFor(path: string): Definition | undefined {
    const ending = posix.extname(path).toLowerCase();
    return definitions().find(({ enabled, languages }) => enabled && Object.hasOwn(languages, ending));
  }

  function consents(workspaceId: string): Setting<string[]> {
    const { id, parentId } = workspaces.get(workspaceId);
    return settings.define(`languages.consent.${parentId ?? id}`, z.array(z.string()), []);
  }

  /** Any server but our own two may run build scripts, macros or plugins from the repository. */
  function mayRun(workspaceId: string, definition: Definition): boolean {
    return definition.command === null || consents(workspaceId).get().includes(consentKey(definition));
  }

  function slotOf(workspaceId: string, definition: Definition): Slot {
    const own = slots.get(workspaceId) ?? new Map<string, Slot>();
    const slot =
      own.get(definition.id) ??
      new Slot(definition, {
        get runner() {
          return workspaces.runner(workspaceId);
        },
        packageRoot: config.packageRoot,
        readText: (path) => documents.readText(workspaceId, path),
        isOpen: (path) => documents.liveText(workspaceId, path) !== null,
        problemsChanged: changes.emit,
        statusChanged: changes.emit,
      });
    slots.set(workspaceId, own.set(definition.id, slot));
    return slot;
  }

  async function serverFor(workspaceId: string, path: string): Promise<LanguageServer> {
    const definition = definitionFor(path);
    if (!definition || closed) {
      const kind = posix.extname(path) || posix.basename(path);
      throw new AppError(
        "unavailable",
        `No language server is set up for ${kind} files. Add one in Settings, under Language servers.`,
      );
    }
    const slot = slotOf(workspaceId, definition);
    if (!mayRun(workspaceId, definition)) {
      await slot.probe();
      throw new AppError("unavailable", slot.detail ?? consentAdvice(definition));
    }
    const isFresh = slot.state !== "running" && slot.state !== "starting";
    const server = await slot.use();
    if (isFresh)
      for (const open of documents.openPaths(workspaceId))
        if (definitionFor(open) === definition) follow(workspaceId, open);
    await server.sync(path);
    return server;
  }

  /** What goes wrong here shows in the server's status. */
  function follow(workspaceId: string, path: string): void {
    serverFor(workspaceId, path).then(
      (server) => server.refreshSoon(),
      (error) => log.debug({ err: error, path }, "No language server for an open file"),
    );
  }

  function onLiveChange({ workspaceId, path, kind }: LiveChange): void {
    const definition = definitionFor(path);
    if (!definition) return;
    const { server, state } = slotOf(workspaceId, definition);
    if (kind === "close") server?.release(path);
    if (kind === "save") server?.saved(path);
    if (kind === "open" || (kind === "save" && state === "failed")) follow(workspaceId, path);
    else if (state === "running") server?.refreshSoon();
  }

  /** Ends a server wherever it runs, or in one workspace, and starts it again for the files that are open. */
  async function renew(id: string, only?: string): Promise<void> {
    for (const [workspaceId, own] of [...slots]) {
      if (only !== undefined && only !== workspaceId) continue;
      const slot = own.get(id);
      own.delete(id);
      await slot?.retire();
      for (const path of documents.openPaths(workspaceId)) if (definitionFor(path)) follow(workspaceId, path);
    }
    changes.emit();
  }

  async function replace(id: string, replacement: Definition[]): Promise<void> {
    await saved.set([...saved.get().filter((definition) => definition.id !== id), ...replacement]);
    known = undefined;
    await renew(id);
  }

  function problems(workspaceId: string, { hints } = { hints: false }): Problem[] {
    const all = [...(slots.get(workspaceId)?.values() ?? [])].flatMap(({ server }) =>
      [...(server?.problems.values() ?? [])].flat(),
    );
    return hints ? all : all.filter(({ severity }) => severity !== "hint");
  }

  async function find(
    kind: "definition" | "references",
    workspaceId: string,
    at: SourcePosition,
  ): Promise<SourcePosition[]> {
    const path = await workspaces.runner(workspaceId).files.resolve(at.path);
    const places = await locate(await serverFor(workspaceId, path), kind, { ...at, path });
    return places.map(({ path, range: { start } }) => ({ path, line: start.line + 1, column: start.character + 1 }));
  }

  function statusOf(workspaceId: string, definition: Definition): ServerStatus {
    const original = shippedDefinitions().find(({ id }) => id === definition.id);
    const origin = !original
      ? "added"
      : JSON.stringify(original) === JSON.stringify({ ...definition, enabled: true })
        ? "shipped"
        : "changed";
    const { state, detail } = slotOf(workspaceId, definition);
    if (!definition.enabled) return { ...definition, origin, state: "off", detail: null };
    if (state === "missing" || mayRun(workspaceId, definition)) return { ...definition, origin, state, detail };
    return { ...definition, origin, state: "needs_consent", detail: consentAdvice(definition) };
  }

  lifetime.onClose(documents.onLiveChange(onLiveChange));
  lifetime.onClose(() => {
    closed = true;
    return Promise.all([...slots.values()].flatMap((own) => [...own.values()].map((slot) => slot.retire())));
  });

  return {
    serverFor,
    problems,
    onChange: changes.on,
    async check(workspaceId, given) {
      if (!definitionFor(given)) return [];
      const path = await workspaces.runner(workspaceId).files.resolve(given);
      const signal = AbortSignal.timeout(CHECK_MS);
      const checked = serverFor(workspaceId, path).then((server) => server.check(path, signal));
      const inTime = await abortable(checked, signal).catch(() => false);
      // What is known after a timeout describes older text.
      return inTime ? problems(workspaceId).filter((problem) => problem.path === path) : [];
    },
    definition: (workspaceId, at) => find("definition", workspaceId, at),
    references: (workspaceId, at) => find("references", workspaceId, at),
    statuses: (workspaceId) => definitions().map((definition) => statusOf(workspaceId, definition)),
    async probe(workspaceId) {
      await Promise.all(definitions().map((definition) => slotOf(workspaceId, definition).probe()));
    },
    async consent(workspaceId, id, allowed) {
      const key = consentKey(definitionOf(id));
      const setting = consents(workspaceId);
      await setting.set([...setting.get().filter((other) => other !== key), ...(allowed ? [key] : [])]);
      await renew(id);
    },
    restart: async (workspaceId, id) => renew(definitionOf(id).id, workspaceId),
    async save(definition) {
      const original = shippedDefinitions().find(({ id }) => id === definition.id);
      if (definition.command === null && original?.command !== null) {
        throw new AppError("bad_request", `${definition.name} needs a command.`);
      }
      await replace(definition.id, [definition]);
    },
    reset: (id) => replace(id, []),
  };
}

function consentKey({ id, command, args }: Definition): string {
  return JSON.stringify([id, command, args]);
}

function consentAdvice({ name }: Definition): string {
  return `${name} may run this project's own code. Allow it in Settings, under Language servers.`;
}
