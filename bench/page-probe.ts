import type { Browser, Page } from "@playwright/test";
import type { Sight, Site } from "./products/types";

/** The key that the terminal measure types. Nothing else on a product's sockets holds it. */
export const ECHO_KEY = "§";

const LOAD_LIMIT_MS = 30_000;
const ACTION_LIMIT_MS = 20_000;

interface Probe {
  /** When the last key or text went in. All times are wall-clock milliseconds. */
  lastInput: number;
  echoes: number[];
  /** Resolves to the time when the text is first in the DOM. */
  see(sight: Sight, limitMs: number): Promise<number>;
}

declare global {
  interface Window {
    probe: Probe;
  }
}

/** Runs in the page, ahead of the product's own code. */
function installProbe(echoKey: string): void {
  const now = (): number => performance.timeOrigin + performance.now();
  const has = ({ selector, text }: Sight): boolean =>
    [...document.querySelectorAll(selector)].some((node) =>
      `${node.textContent}${node.shadowRoot?.textContent}`.includes(text),
    );
  window.probe = {
    lastInput: 0,
    echoes: [],
    see: (sight, limitMs) =>
      new Promise((resolve, reject) => {
        setTimeout(() => reject(new Error(`"${sight.text}" did not show within ${limitMs / 1000} seconds.`)), limitMs);
        const check = (): void => {
          if (!has(sight)) return;
          observer.disconnect();
          clearInterval(timer);
          resolve(now());
        };
        const observer = new MutationObserver(check);
        observer.observe(document, { subtree: true, childList: true, characterData: true });
        // An observer does not see into shadow roots.
        const timer = setInterval(check, 8);
        check();
      }),
  };
  for (const type of ["keydown", "beforeinput"]) {
    addEventListener(
      type,
      (event) => Object.assign(window.probe, { lastInput: performance.timeOrigin + event.timeStamp }),
      true,
    );
  }

  const holdsKey = async (data: unknown): Promise<boolean> =>
    (await new Blob([data as BlobPart]).text()).includes(echoKey);
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    const sentAt = now();
    const text =
      typeof data === "string" ? data : data instanceof Blob ? "" : new TextDecoder().decode(data as ArrayBuffer);
    send.call(this, data);
    if (!text.includes(echoKey)) return;
    const done = new AbortController();
    const listener = async (event: MessageEvent): Promise<void> => {
      const at = performance.timeOrigin + event.timeStamp;
      if (!(await holdsKey(event.data)) || done.signal.aborted) return;
      done.abort();
      window.probe.echoes.push(at - sentAt);
    };
    this.addEventListener("message", listener, { signal: done.signal });
  };
}

export interface Visit {
  page: Page;
  /** From the start of navigation to the sight. */
  ms: number;
  /** What had come over the wire by then. */
  bytes: number;
}

/** Opens an address in a new browser profile, with nothing cached. */
export async function visit(
  { browser, site }: { browser: Browser; site: Site },
  url: string,
  sight: Sight,
): Promise<Visit> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const cookies = [...(site.headers.cookie ?? "").matchAll(/([^=; ]+)=([^;]+)/g)];
  await page.context().addCookies(cookies.map(([, name = "", value = ""]) => ({ name, value, url: site.url })));
  // tsx names functions through a helper, which the page must have too.
  await page.addInitScript(
    `globalThis.__name = (f) => f; (${installProbe})(${JSON.stringify(ECHO_KEY)}); window.usable = probe.see(${JSON.stringify(sight)}, ${LOAD_LIMIT_MS})`,
  );
  await page.goto(url, { waitUntil: "commit" });
  const [ms = 0, bytes = 0] = await page.evaluate<number[]>(
    `usable.then((at) => [at - performance.timeOrigin, performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)])`,
  );
  return { page, ms, bytes };
}

/** Does `act`, and returns when each sight appeared and when the last input went in. */
export async function watch(
  page: Page,
  sights: Sight[],
  act: () => unknown,
): Promise<{ input: number; seen: number[] }> {
  const pending = await page.evaluateHandle(
    ({ all, limitMs }) => ({ seen: Promise.all(all.map((sight) => window.probe.see(sight, limitMs))) }),
    { all: sights, limitMs: ACTION_LIMIT_MS },
  );
  await act();
  return pending.evaluate(async ({ seen }) => ({ seen: await seen, input: window.probe.lastInput }));
}

/** From the last input of `act` to the sight. */
export async function sinceInput(page: Page, sight: Sight, act: () => unknown): Promise<number> {
  const { input, seen } = await watch(page, [sight], act);
  return (seen[0] ?? 0) - input;
}
