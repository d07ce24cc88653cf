import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { Agent, request } from "undici";

const PATCH_TYPES = { PATCH: "application/merge-patch+json", APPLY: "application/apply-patch+yaml" };

/** Kubernetes' REST interface, as whoever holds `token`. */
export function createApi(url: string, certificate: string, token: string) {
  const dispatcher = new Agent({ connect: { ca: certificate }, bodyTimeout: 0 });

  function send(method: string, path: string, body?: object, signal?: AbortSignal) {
    return request(url + path, {
      method: method in PATCH_TYPES ? "PATCH" : method,
      headers: { authorization: `Bearer ${token}`, "content-type": PATCH_TYPES[method] ?? "application/json" },
      body: body && JSON.stringify(body),
      dispatcher,
      signal,
    });
  }

  /** PATCH is a merge patch, and APPLY a server-side apply. A refusal is thrown, with its `status`. */
  async function call(method: string, path: string, body?: object) {
    const response = await send(method, path, body);
    const text = await response.body.text();
    const answer = String(response.headers["content-type"]).includes("json") ? JSON.parse(text) : text;
    if (response.statusCode < 300) return answer;
    const message = `${method} ${path}: ${response.statusCode} ${answer.message ?? text}`;
    throw Object.assign(new Error(message), { status: response.statusCode });
  }

  /** Tells of the objects that are there, and of each change, until `signal` aborts. */
  async function watch(path: string, listener: (type: string, object) => void, signal: AbortSignal) {
    while (!signal.aborted) {
      try {
        const { body } = await send("GET", `${path}?watch=1`, undefined, signal);
        body.on("error", () => {});
        for await (const line of createInterface({ input: body })) {
          const { type, object } = JSON.parse(line);
          if (type !== "ERROR") listener(type, object);
        }
      } catch {
        await delay(100);
      }
    }
  }

  return { call, watch, close: () => dispatcher.destroy() };
}

export type Api = ReturnType<typeof createApi>;

/** Where an object is posted. */
export function collectionOf({ apiVersion, kind, metadata }): string {
  const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : "";
  const plural = `${kind.toLowerCase().replace(/y$/, "ie").replace(/ss$/, "sse")}s`;
  return `${apiVersion === "v1" ? "/api" : "/apis"}/${apiVersion}${scope}/${plural}`;
}

const PATIENCE_MS = 100_000;

/** Asks until the answer is truthy. For what Kubernetes announces with no event. */
export async function until<T>(what: string, ask: () => Promise<T> | T): Promise<NonNullable<T>> {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const answer = await ask();
    if (answer) return answer;
    await delay(50);
  }
  throw new Error(`Gave up waiting for ${what}.`);
}
