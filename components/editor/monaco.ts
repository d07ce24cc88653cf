import type * as MonacoApi from "monaco-editor/editor";
import { monacoUrl } from "@/components/api/urls";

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
  const [monaco] = await Promise.all([
    import(/* webpackIgnore: true */ monacoUrl("monaco-entry.js")) as Promise<Monaco>,
    loadStyles(monacoUrl("monaco-entry.css")),
  ]);
  loaded = monaco;
  return monaco;
}

function loadStyles(href: string): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href, onload: resolve });
    link.onerror = () => reject(new Error(`Could not load ${href}`));
    document.head.append(link);
  });
}
