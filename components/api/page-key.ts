import { PAGE_KEY_PARAMETER } from "@/lib/boot";

/**
 * The half of a sign-in that is not in the cookie. Signing in leaves it in the address, and from there it goes to
 * storage, which no other port can read.
 */
export function pageKey(): string {
  const name = `pageKey.${new URL(document.baseURI).pathname}`;
  const given = new URLSearchParams(location.hash.slice(1)).get(PAGE_KEY_PARAMETER);
  if (given) {
    localStorage.setItem(name, given);
    history.replaceState(history.state, "", location.pathname + location.search);
  }
  return localStorage.getItem(name) ?? "";
}
