type Query = Record<string, string>;

/** The absolute address of one of our paths, under whatever prefix we are served. */
export function appUrl(path: string, query?: Query): string {
  const url = new URL(`.${path}`, document.baseURI);
  if (query) url.search = new URLSearchParams(query).toString();
  return url.href;
}

export function socketUrl(path: string, query?: Query): string {
  return appUrl(path, query).replace(/^http/, "ws");
}

export function monacoUrl(name: string): string {
  return appUrl(`/monaco/${name}`);
}
