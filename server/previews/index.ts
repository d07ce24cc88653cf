import { AppError } from "@/lib/errors";
import { codeOf } from "@/server/runner/fs-errors";
import type { Deps } from "@/server/services";
import type { Gateway } from "./gateway";
import { previewOrigin, previewPorts } from "./settings";

export const MAX_PREVIEWS = 16;

export interface PreviewRequest {
  /** The local port of the app. */
  port: number;
  path: string;
  /** The origin at which the browser has the IDE open. */
  ideOrigin: string;
}

export interface Previews {
  /** Returns an address that signs a browser in to the app's preview. It works once, within a minute. */
  open(request: PreviewRequest): Promise<string>;
}

export function createPreviews({ config, lifetime }: Deps<"config" | "lifetime">): Previews {
  const gateways = new Map<number, Gateway>();
  let lastStart: Promise<unknown> = Promise.resolve();
  lifetime.onClose(() => Promise.all([...gateways.values()].map((gateway) => gateway.close())));

  async function closeLeastUsed(): Promise<void> {
    const [oldest] = [...gateways.values()].sort((a, b) => a.usedAt - b.usedAt);
    if (oldest && gateways.delete(oldest.appPort)) await oldest.close();
  }

  async function start(appPort: number): Promise<Gateway> {
    const { Gateway } = await import("./gateway");
    if (gateways.size >= MAX_PREVIEWS) await closeLeastUsed();
    for (const port of previewPorts(config).filter((port) => port !== appPort)) {
      const gateway = new Gateway(appPort);
      try {
        await gateway.listen(port, config.host);
        gateways.set(appPort, gateway);
        return gateway;
      } catch (error) {
        if (codeOf(error) !== "EADDRINUSE") throw error;
      }
    }
    if (gateways.size === 0) throw new AppError("unavailable", "Every port in WHEELHOUSE_PREVIEW_PORTS is taken.");
    await closeLeastUsed();
    return start(appPort);
  }

  return {
    async open({ port, path, ideOrigin }) {
      if (port === config.port || [...gateways.values()].some((gateway) => gateway.port === port)) {
        throw new AppError("bad_request", `Port ${port} belongs to Wheelhouse itself.`);
      }
      const starting = lastStart.then(() => gateways.get(port) ?? start(port));
      lastStart = starting.catch(() => {});
      const gateway = await starting;
      return gateway.invite({ ideOrigin, path, previewOrigin: previewOrigin(config, ideOrigin, gateway.port) });
    },
  };
}
