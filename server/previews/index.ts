import { AppError } from "@/lib/errors";
import { codeOf } from "@/server/runner/fs-errors";
import type { Deps } from "@/server/services";
import type { Gateway, Visit } from "./gateway";
import { previewOrigin, previewPorts } from "./settings";

const MAX_PREVIEWS = 16;

export interface PreviewRequest extends Pick<Visit, "hold"> {
  workspaceId: string;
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

export function createPreviews({ config, lifetime, workspaces }: Deps<"config" | "lifetime" | "workspaces">): Previews {
  const gateways = new Map<string, Gateway>();
  // Each sandbox has ports of its own.
  const keyOf = (workspaceId: string, port: number): string => `${config.team ? workspaceId : ""}:${port}`;
  let lastStart: Promise<unknown> = Promise.resolve();
  lifetime.onClose(() => Promise.all([...gateways.values()].map((gateway) => gateway.close())));

  async function closeLeastUsed(): Promise<void> {
    const [oldest] = [...gateways].sort(([, a], [, b]) => a.usedAt - b.usedAt);
    if (oldest && gateways.delete(oldest[0])) await oldest[1].close();
  }

  async function start(workspaceId: string, appPort: number): Promise<Gateway> {
    const { Gateway } = await import("./gateway");
    if (gateways.size >= MAX_PREVIEWS) await closeLeastUsed();
    for (const port of previewPorts(config).filter((port) => port !== appPort)) {
      const gateway = new Gateway(appPort, async () =>
        workspaces.runner(config.team ? workspaceId : workspaces.home.id).connect(appPort),
      );
      try {
        await gateway.listen(port, config.host);
        gateways.set(keyOf(workspaceId, appPort), gateway);
        return gateway;
      } catch (error) {
        if (codeOf(error) !== "EADDRINUSE") throw error;
      }
    }
    if (gateways.size === 0) throw new AppError("unavailable", "Every port in WHEELHOUSE_PREVIEW_PORTS is taken.");
    await closeLeastUsed();
    return start(workspaceId, appPort);
  }

  return {
    async open({ workspaceId, port, path, ideOrigin, hold }) {
      if (port === config.port || [...gateways.values()].some((gateway) => gateway.port === port)) {
        throw new AppError("bad_request", `Port ${port} belongs to Wheelhouse itself.`);
      }
      const starting = lastStart.then(() => gateways.get(keyOf(workspaceId, port)) ?? start(workspaceId, port));
      lastStart = starting.catch(() => {});
      const gateway = await starting;
      return gateway.invite({ ideOrigin, path, hold, previewOrigin: previewOrigin(config, ideOrigin, gateway.port) });
    },
  };
}
