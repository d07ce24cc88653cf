import { join } from "node:path";
import { Script } from "node:vm";
import { build } from "esbuild";
import WebSocket from "ws";
import type { DocumentClient } from "@/lib/documents/client";
import { startProxy } from "@/test/support/proxy";
import { createStorage } from "@/test/support/storage";
import { packageRoot, TOKEN } from "@/test/support/workspace";
import type * as Page from "./page";

/** A page's timers run this much faster, so that it gives up on a silent connection within a round. */
const CLOCK_SPEED = 5;
/** How long a socket waits for the other end to agree to a close. */
const CLOSE_TIMEOUT_MS = 300;
const OPEN_TIMEOUT_MS = 5000;
const headers = { authorization: `Bearer ${TOKEN}` };

const { outputFiles } = await build({
  entryPoints: [join(import.meta.dirname, "page.ts")],
  absWorkingDir: packageRoot,
  alias: { "@": "." },
  bundle: true,
  write: false,
  globalName: "page",
  define: { "process.env.NODE_ENV": '"production"' },
});
const pageScript = new Script(`${outputFiles[0].text};page`, { filename: "page.js" });

/** A browser tab without the drawing: the real outbox, session feed and document sync, behind a network of its own. */
export class Tab {
  page: typeof Page;
  editor: DocumentClient;
  #unload = (): void => {};
  readonly #location: URL;
  readonly #storage = createStorage();

  static async open(server: { port: number; workspaceId: string }, path: string, onLoad = (_: Tab): void => {}) {
    return new Tab(await startProxy(server.port), server.workspaceId, path, onLoad);
  }

  private constructor(
    readonly network: Awaited<ReturnType<typeof startProxy>>,
    private readonly workspaceId: string,
    /** The file in its editor. */
    readonly path: string,
    private readonly onLoad: (tab: Tab) => void,
  ) {
    this.#location = new URL(`http://127.0.0.1:${network.port}/`);
    this.reload();
  }

  get session() {
    return this.page.useOpenSession.getState().session;
  }

  get outbox() {
    return this.page.useOutbox.getState().messages;
  }

  /** The new page has only the address and what the old one left in the browser's storage. */
  reload(): void {
    const backup = this.editor?.backup ?? undefined;
    this.#unload();
    this.editor?.close();
    const globals = this.#createGlobals();
    this.page = pageScript.runInNewContext(globals);
    const { DocumentClient, SocketLink, socketUrl } = this.page;
    const address = socketUrl("/sockets/document", { workspaceId: this.workspaceId });
    const link = new SocketLink(() => new globals.WebSocket(address) as never);
    this.editor = new DocumentClient(link, this.path, backup && { ...backup });
    this.onLoad(this);
  }

  fetch(path: string, init: RequestInit = {}): Promise<Response> {
    return fetch(new URL(`/api/workspaces/${this.workspaceId}/${path}`, this.#location), { ...init, headers });
  }

  close(): void {
    this.#unload();
    this.network.close();
  }

  #createGlobals() {
    const timers = new Set<NodeJS.Timeout>();
    const sockets = new Set<WebSocket>();
    let unloaded = false;
    const clear = (timer: NodeJS.Timeout) => timers.delete(timer) && clearTimeout(timer);
    const schedule =
      (repeats: boolean) =>
      (run: () => void, ms = 0) => {
        if (unloaded) return;
        const timer = setInterval(() => {
          if (!repeats) clear(timer);
          run();
        }, ms / CLOCK_SPEED);
        timers.add(timer);
        return timer;
      };
    this.#unload = () => {
      unloaded = true;
      for (const timer of timers) clear(timer);
      for (const socket of sockets)
        socket
          .removeAllListeners()
          .on("error", () => {})
          .terminate();
    };

    const location = this.#location;
    const navigate = (_state: null, _title: string, url: string) => Object.assign(location, { href: url });
    const boot = { me: { name: "Tester" }, workspace: { id: this.workspaceId }, isHome: true, team: null };
    const inert = { appendChild() {} };
    return {
      ...{ URL, URLSearchParams, TextEncoder, TextDecoder, AbortController, crypto, console, location },
      ...{ queueMicrotask, structuredClone, performance },
      localStorage: this.#storage,
      navigator: { language: "en", platform: "" },
      history: { pushState: navigate, replaceState: navigate },
      window: { addEventListener() {} },
      document: {
        baseURI: `${location.origin}/`,
        getElementById: () => ({ textContent: JSON.stringify(boot) }),
        // The toast library adds its styles as it loads.
        ...{ head: inert, createElement: () => inert, createTextNode() {} },
      },
      ...{ setTimeout: schedule(false), clearTimeout: clear, setInterval: schedule(true), clearInterval: clear },
      requestAnimationFrame: (run: () => void) => schedule(false)(run, 16 * CLOCK_SPEED),
      cancelAnimationFrame: clear,
      WebSocket: class extends WebSocket {
        constructor(address: string) {
          super(address, { headers, closeTimeout: CLOSE_TIMEOUT_MS, handshakeTimeout: OPEN_TIMEOUT_MS });
          sockets.add(this.on("error", () => {}).on("close", () => sockets.delete(this)));
        }
      },
    };
  }
}
