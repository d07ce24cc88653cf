import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { rgPath } from "@vscode/ripgrep";
import { packageRoot } from "@/test/support/workspace";
import { numberEnding, script } from "../model";
import type { Product, Site } from "./types";

const COMMAND = join(packageRoot, `test/agents/node_modules/opencode-linux-${process.arch}/bin/opencode`);
const OFF = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];

function environment({ modelUrl, env }: Site): Record<string, string> {
  const mock = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: modelUrl, apiKey: "dummy" },
    models: { bench: { name: "benchmodel" } },
  };
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      provider: { mock },
      model: "mock/bench",
      autoupdate: false,
      share: "disabled",
    }),
    OPENCODE_PURE: "1",
    // It would download ripgrep if it found none.
    PATH: `${env.PATH}:${dirname(rgPath)}`,
    // Without it, an open file never follows the disk.
    OPENCODE_EXPERIMENTAL_FILEWATCHER: "true",
    npm_config_offline: "true",
    ...Object.fromEntries(OFF.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
  };
}

const sessionsUrl = ({ url, folder }: Site): string => `${url}${Buffer.from(folder).toString("base64url")}/session`;

export const opencode: Product = {
  name: "OpenCode",
  launch: (site) => ({ command: COMMAND, args: ["serve", "--port", String(site.port)], env: environment(site) }),
  healthPath: "",
  pageUrl: sessionsUrl,
  usable: { selector: "button", text: "benchmodel" },
  async prepareIde(page) {
    await page.getByRole("textbox", { name: "Prompt" }).fill(script("ide", 1, 0));
    await page.keyboard.press("Enter");
    await page.getByText("endide").waitFor();
  },
  selectors: {
    quickOpenInput: "[role=dialog] input",
    quickOpenOption: "[role=option]",
    editor: "diffs-container",
    terminal: "[data-component=terminal]",
  },
  searchApi: ({ url }) => ({
    search: async (text, onText) => onText(await (await fetch(`${url}find?pattern=${text}`)).text()),
    close() {},
  }),
  chat: {
    composer: "[contenteditable=true]",
    bubble: "[data-component=user-message]",
    log: "main",
    async api({ url }) {
      const listeners = new Map<string, (text: string) => void>();
      const events = Readable.fromWeb((await fetch(`${url}event`)).body as ReadableStream);
      createInterface(events)
        .on("line", (line) => listeners.get(line.match(/"sessionID":"(\w+)"/)?.[1] ?? "")?.(line))
        .on("error", () => {});
      const post = (path: string, body: object): Promise<Response> =>
        fetch(url + path, {
          method: "POST",
          headers: { "content-type": "application/json" },
          body: JSON.stringify(body),
        });
      return {
        async start(text, onText) {
          const { id }: { id: string } = await (await post("session", {})).json();
          listeners.set(id, onText);
          await post(`session/${id}/prompt_async`, { parts: [{ type: "text", text }] });
          return id;
        },
        close: () => events.destroy(),
      };
    },
    lengthen(site, sessionId, turns) {
      const run = (...args: string[]): string =>
        execFileSync(COMMAND, args, {
          cwd: site.folder,
          env: { ...site.env, ...environment(site) },
          encoding: "utf8",
          stdio: "pipe",
        });
      const exported: { info: object; messages: object[] } = JSON.parse(run("export", sessionId));
      const turn = JSON.stringify(exported.messages);
      // Ids sort by time, so each copy's number goes ahead of the original id. Times move on a minute per copy.
      const messages = Array.from({ length: turns }, (_, index): object[] =>
        JSON.parse(
          numberEnding(turn, index + 1)
            .replace(/"(msg|prt)_(\w+)"/g, `"$1_${String(index).padStart(6, "0")}$2"`)
            .replace(/(?<=":)\d{13}\b/g, (time) => String(Number(time) - (turns - index) * 60_000)),
        ),
      ).flat();
      const copyId = `${sessionId}x${turns}`;
      const file = join(site.env.HOME ?? "", "long.json");
      writeFileSync(file, JSON.stringify({ info: exported.info, messages }).replaceAll(sessionId, copyId));
      run("import", file);
      return `${sessionsUrl(site)}/${copyId}`;
    },
  },
};
