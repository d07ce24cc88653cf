import { AppError } from "@/lib/errors";
import type { Config } from "@/server/config";

/** The ports that previews may take, in the order to try them. Zero lets the system choose. */
export function previewPorts({ env }: Config): number[] {
  const range = env.WHEELHOUSE_PREVIEW_PORTS?.trim();
  if (!range) return [0];
  const [, from, to = from] = /^(\d+)(?:\s*-\s*(\d+))?$/.exec(range) ?? [];
  const [first, last] = [Number(from), Number(to)];
  if (!(first >= 1 && first <= last && last <= 65535)) {
    throw new AppError("unavailable", `WHEELHOUSE_PREVIEW_PORTS must be a range such as 4100-4109, not "${range}".`);
  }
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

/** Where a browser that has the IDE open at `ideOrigin` finds the preview on `port`. */
export function previewOrigin({ env }: Config, ideOrigin: string, port: number): string {
  const template = env.WHEELHOUSE_PREVIEW_URL?.trim();
  const ide = new URL(ideOrigin);
  if (!template) {
    if (ide.protocol === "http:") return `http://${ide.hostname}:${port}`;
    throw new AppError(
      "unavailable",
      "Behind HTTPS, previews need WHEELHOUSE_PREVIEW_URL and WHEELHOUSE_PREVIEW_PORTS.",
    );
  }
  const address = template.replaceAll("{port}", String(port));
  const url = /^https?:/.test(address) && URL.canParse(address) ? new URL(address) : null;
  if (url?.pathname !== "/" || url.origin === ide.origin || !template.includes("{port}")) {
    throw new AppError(
      "unavailable",
      "WHEELHOUSE_PREVIEW_URL must be an origin of its own with {port} in it, such as https://p{port}.ide.example.com.",
    );
  }
  return url.origin;
}
