import { PAGE_KEY_PARAMETER } from "@/lib/boot";
import { SHARE_PARAMETER } from "@/lib/team";
import { pageKey } from "./page-key";

type Query = Record<string, string>;

/** The absolute address of one of our paths, under whatever prefix we are served. */
export function appUrl(path: string, query?: Query): string {
  const url = new URL(`.${path}`, document.baseURI);
  if (query) url.search = new URLSearchParams(query).toString();
  if (!/^\/(api\/|trpc|sockets\/)/.test(path)) return url.href;
  url.searchParams.set(PAGE_KEY_PARAMETER, pageKey());
  // On a share link's page, the link's token is what lets each request in.
  const share = new URLSearchParams(location.search).get(SHARE_PARAMETER);
  if (share) url.searchParams.set(SHARE_PARAMETER, share);
  return url.href;
}

export function socketUrl(path: string, query?: Query): string {
  return appUrl(path, query).replace(/^http/, "ws");
}

export function monacoUrl(name: string): string {
  return appUrl(`/monaco/${name}`);
}
