import type * as MonacoApi from "monaco-editor/editor";
import { monacoUrl } from "@/components/api/urls";
import { language } from "@/components/i18n";
import { editorOptions } from "./options";

export type Monaco = typeof MonacoApi;

let loading: Promise<Monaco> | undefined;
let loaded: Monaco | undefined;

/** Fetches Monaco once, and sets it up with our themes and language features. After a failure it can be tried again. */
export function loadMonaco(): Promise<Monaco> {
  loading ??= load().catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

/** For code that runs only after `loadMonaco` has resolved. */
export function loadedMonaco(): Monaco {
  if (!loaded) throw new Error("Monaco has not loaded yet.");
  return loaded;
}

/** The address of a workspace file's live model. Needs Monaco to have loaded. */
export function modelUri(path: string): MonacoApi.Uri {
  return loadedMonaco().Uri.from({ scheme: "file", path: `/${path}` });
}

/** Null for a model that is not a workspace file, such as one side of a diff. */
export function pathOf(uri: MonacoApi.Uri): string | null {
  return uri.scheme === "file" ? uri.path.slice(1) : null;
}

async function load(): Promise<Monaco> {
  globalThis.MonacoEnvironment = { getWorker: () => new Worker(monacoUrl("monaco-worker.js"), { type: "module" }) };
  // Monaco reads its translations as it starts.
  if (language() === "zh-CN") await import("monaco-editor/nls/lang/zh-cn");
  const [monaco, { setUpMonaco }] = await Promise.all([
    import(/* webpackIgnore: true */ monacoUrl("monaco-entry.js")) as Promise<Monaco>,
    import("./monaco-setup"),
    loadStyles(monacoUrl("monaco-entry.css")),
    // Monaco measures the font once.
    document.fonts.load(`1em ${editorOptions().fontFamily}`).catch(() => {}),
  ]);
  loaded = monaco;
  setUpMonaco(monaco);
  return monaco;
}

function loadStyles(href: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload: resolve });
    link.onerror = () => reject(new Error(`Could not load ${href}`));
    document.head.append(link);
  });
}
