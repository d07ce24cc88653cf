import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { nanoid } from "nanoid";
import type { SessionHead, Turn } from "@/lib/session/types";
import { connect } from "@/test/support/client";
import { foundTeam } from "@/test/support/people";
import { CLI } from "@/test/support/process";
import { TOKEN } from "@/test/support/workspace";
import { numberEnding } from "../model";
import type { Product, Site } from "./types";

/** The page's own kind of connection, and the workspace that it opens. */
function open({ url, headers }: Site): ReturnType<typeof connect> & { workspaceId: Promise<string> } {
  const client = connect(url, undefined, headers);
  const workspaceId = client.fetch("/api/me").then(async (response) => (await response.json()).workspaceId);
  return { ...client, workspaceId };
}

export const wheelhouse: Product = {
  name: "Wheelhouse",
  launch: ({ folder, dataDir, port, modelUrl }) => ({
    command: process.execPath,
    args: [CLI, folder, "--data-dir", dataDir, "--port", String(port), "--no-open"],
    env: { OPENAI_BASE_URL: modelUrl, OPENAI_API_KEY: "dummy", WHEELHOUSE_MODEL: "openai:bench" },
  }),
  healthPath: "health",
  signIn: async () => ({ authorization: `Bearer ${TOKEN}` }),
  pageUrl: ({ url }) => `${url}?token=${TOKEN}`,
  // The tree needs an answer from the server, and comes after the composer.
  usable: { selector: "[role=tree]", text: "README.md" },
  selectors: {
    quickOpenInput: "[role=combobox][aria-label='File name']",
    quickOpenOption: "[role=option]",
    editor: ".view-lines",
    terminal: ".xterm",
  },
  searchPage: { input: "aside [aria-label='Search']", results: "[aria-label='Search results']" },
  searchApi(site) {
    const client = open(site);
    return {
      async search(pattern, onText) {
        const input = { workspaceId: await client.workspaceId, pattern };
        await new Promise<void>((onComplete, onError) => {
          client.api.search.find.subscribe(input, {
            onData: (data) => onText(JSON.stringify(data)),
            onComplete,
            onError,
          });
        });
      },
      close: client.disconnect,
    };
  },
  chat: {
    composer: "[aria-label='Message']",
    bubble: "[role=log]",
    log: "[role=log]",
    async api(site) {
      const client = open(site);
      const workspaceId = await client.workspaceId;
      return {
        async start(text, onText) {
          const sessionId = nanoid();
          const config = { backend: "builtin", model: null, mode: "ask" } as const;
          await client.api.sessions.send.mutate({ workspaceId, sessionId, config, message: { id: nanoid(), text } });
          client.api.sessions.watch.subscribe({ sessionId }, { onData: ({ data }) => onText(JSON.stringify(data)) });
          return sessionId;
        },
        close: client.disconnect,
      };
    },
    watch({ url, headers }, sessionId, onText) {
      const client = connect(url, undefined, headers);
      client.api.sessions.watch.subscribe({ sessionId }, { onData: ({ data }) => onText(JSON.stringify(data)) });
      return client.disconnect;
    },
    lengthen({ dataDir, url }, sessionId, turns) {
      const db = new Sqlite(join(dataDir, "wheelhouse.db"));
      const read = (sql: string): string => db.prepare<[string], string>(sql).pluck().get(sessionId) ?? "";
      const turn: Turn = JSON.parse(read("select turn from session_turns where session_id = ?"));
      const head: SessionHead = JSON.parse(read("select head from sessions where id = ?"));
      const insert = db.prepare(
        "insert into session_turns (session_id, position, id, search_text, turn) values (?, ?, ?, '', ?)",
      );
      db.transaction(() => {
        for (let index = head.turnCount; index < turns; index++) {
          const renamed = <T extends { id: string }>(item: T): T => ({ ...item, id: nanoid() });
          const copy = renamed({
            ...turn,
            index,
            messages: turn.messages.map(renamed),
            parts: turn.parts.map(renamed),
          });
          insert.run(sessionId, index, copy.id, numberEnding(JSON.stringify(copy), index + 1));
        }
        db.prepare("update sessions set head = ? where id = ?").run(
          JSON.stringify({ ...head, turnCount: turns }),
          sessionId,
        );
      })();
      db.close();
      return `${url}s/${sessionId}?token=${TOKEN}`;
    },
  },
};

/** With accounts, and the workspace in a sandbox. */
export const wheelhouseTeam: Product = {
  ...wheelhouse,
  launch(site) {
    const usual = wheelhouse.launch(site);
    return { ...usual, args: [...usual.args, "--team"] };
  },
  async signIn({ url }) {
    const { admin, disconnectAll } = await foundTeam(url);
    disconnectAll();
    return { cookie: admin.cookie };
  },
  pageUrl: ({ url }) => url,
};
