import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Product } from "./types";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "search.searchOnType": false,
  "terminal.integrated.localEchoEnabled": "off",
  "terminal.integrated.gpuAcceleration": "off",
};
const FLAGS = "--auth none --disable-telemetry --disable-update-check --disable-workspace-trust".split(" ");

export function codeServer(command: string): Product {
  return {
    name: "code-server",
    launch({ folder, dataDir, port }) {
      mkdirSync(join(dataDir, "User"), { recursive: true });
      writeFileSync(join(dataDir, "User/settings.json"), JSON.stringify(SETTINGS));
      return {
        command,
        args: [...FLAGS, "--user-data-dir", dataDir, "--bind-addr", `127.0.0.1:${port}`, folder],
        env: {},
      };
    },
    healthPath: "",
    pageUrl: ({ url, folder }) => `${url}?folder=${encodeURIComponent(folder)}`,
    usable: { selector: ".explorer-folders-view", text: "README.md" },
    selectors: {
      quickOpenInput: ".quick-input-box input",
      quickOpenOption: ".quick-input-list .monaco-list-row",
      editor: ".editor-instance .view-lines",
      terminal: ".xterm",
    },
    searchPage: {
      input: ".search-view .search-container textarea",
      results: ".search-view .results",
      needsEnter: true,
    },
  };
}
