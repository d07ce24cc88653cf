import { basename } from "node:path";
import { Readable, Writable } from "node:stream";
import type { ReadableStream as NodeReadable } from "node:stream/web";
import { pathToFileURL } from "node:url";
import pTimeout from "p-timeout";
import {
  CancellationTokenSource,
  type ClientCapabilities,
  type ConfigurationParams,
  createMessageConnection,
  type InitializeResult,
  type MessageConnection,
  type ServerCapabilities,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-languageserver-protocol/node";
import { AppError, messageOf } from "@/lib/errors";
import { lastWords } from "@/server/last-words";
import type { Process, Runner } from "@/server/runner/types";
import type { Launch } from "./definitions";

const REQUEST_MS = 30_000;
const MARKUP = ["markdown" as const, "plaintext" as const];

const CAPABILITIES: ClientCapabilities = {
  general: { positionEncodings: ["utf-16"] },
  workspace: {
    configuration: true,
    workspaceFolders: true,
    didChangeWatchedFiles: { dynamicRegistration: true },
    diagnostics: { refreshSupport: true },
  },
  textDocument: {
    synchronization: { didSave: true },
    publishDiagnostics: { versionSupport: true, tagSupport: { valueSet: [1] } },
    diagnostic: { tagSupport: { valueSet: [1] } },
    completion: {
      contextSupport: true,
      completionItem: {
        snippetSupport: true,
        labelDetailsSupport: true,
        documentationFormat: MARKUP,
        resolveSupport: { properties: ["documentation", "detail", "additionalTextEdits"] },
      },
    },
    hover: { contentFormat: MARKUP },
    signatureHelp: {
      signatureInformation: {
        documentationFormat: MARKUP,
        activeParameterSupport: true,
        parameterInformation: { labelOffsetSupport: true },
      },
    },
    definition: {},
    references: {},
    rename: {},
    formatting: {},
  },
};

/** One language server process, and the protocol spoken to it. */
export class Connection {
  capabilities: ServerCapabilities = {};
  readonly rpc: MessageConnection;
  /** Resolves, with the last thing it said, when the process is gone. */
  readonly ended: Promise<string>;

  constructor(
    private readonly name: string,
    private readonly process: Process,
  ) {
    const reader = new StreamMessageReader(Readable.fromWeb(process.stdout as NodeReadable));
    const pipe = process.stdin.getWriter();
    // A broken pipe means that the process is gone, which `ended` reports.
    const input = new Writable({
      write: (chunk, _, done) =>
        void pipe
          .write(chunk)
          .catch(() => {})
          .then(() => done()),
    });
    this.rpc = createMessageConnection(reader, new StreamMessageWriter(input));
    this.ended = lastWords(process).finally(() => this.rpc.dispose());
  }

  async initialize({ root }: Runner, { settings }: Launch): Promise<void> {
    const folders = [{ uri: pathToFileURL(root).href, name: basename(root) }];
    this.rpc.onRequest("workspace/configuration", ({ items }: ConfigurationParams) =>
      items.map(({ section }) => settings[section ?? ""] ?? null),
    );
    this.rpc.onRequest("workspace/workspaceFolders", () => folders);
    this.rpc.onRequest(() => null);
    this.rpc.listen();
    const { capabilities } = await this.request<InitializeResult>("initialize", {
      processId: null,
      clientInfo: { name: "Wheelhouse" },
      rootUri: folders[0]?.uri,
      workspaceFolders: folders,
      capabilities: CAPABILITIES,
    });
    this.capabilities = capabilities;
    this.notify("initialized", {});
    // Pyright reads its settings, and starts work, only on this.
    this.notify("workspace/didChangeConfiguration", { settings });
  }

  async request<Result>(method: string, params: object): Promise<Result> {
    const cancellation = new CancellationTokenSource();
    const fallback = (): never => {
      cancellation.cancel();
      throw new Error(`It did not answer within ${REQUEST_MS / 1000} seconds.`);
    };
    try {
      const answer = this.rpc.sendRequest<Result>(method, params, cancellation.token);
      return await pTimeout(answer, { milliseconds: REQUEST_MS, fallback });
    } catch (cause) {
      throw new AppError("unavailable", `${this.name}: ${messageOf(cause)}`, { cause });
    }
  }

  notify(method: string, params: object): void {
    try {
      this.rpc.sendNotification(method, params).catch(() => {});
    } catch {
      // The process is gone, which `ended` reports.
    }
  }

  kill(): Promise<void> {
    return this.process.kill();
  }
}
