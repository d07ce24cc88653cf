export interface LocalAddress {
  port: number;
  /** From its leading `/`, with query and fragment. */
  path: string;
}

const LOCAL_HOSTS = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]", "[::]"];

/** Reads `5173`, `5173/about`, `localhost:5173` or a whole URL. Null unless it is plain HTTP on the server itself. */
export function parseLocalAddress(text: string): LocalAddress | null {
  const typed = text.trim().replace(/^:?(?=\d+([/?#]|$))/, "localhost:");
  try {
    const url = new URL(/^[a-z]+:\/\//i.test(typed) ? typed : `http://${typed}`);
    if (url.protocol !== "http:" || !LOCAL_HOSTS.includes(url.hostname) || url.port === "0") return null;
    return { port: Number(url.port || 80), path: url.pathname + url.search + url.hash };
  } catch {
    return null;
  }
}

export function formatLocalAddress({ port, path }: LocalAddress): string {
  return `localhost:${port}${path === "/" ? "" : path}`;
}
