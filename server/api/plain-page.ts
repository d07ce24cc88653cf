import { html } from "hono/html";

type Html = ReturnType<typeof html>;

export const PLAIN_PAGE_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";

/** One card, with no script or asset, for when nothing else can be served. */
export function plainPage(title: string, card: Html): Html {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Wheelhouse</title>
<style>
  :root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }
  body { display: grid; place-items: center; min-height: 100dvh; margin: 0; background: light-dark(#f7f8fa, #0f1115); color: light-dark(#1a1e26, #e4e7ed) }
  main > * { display: grid; gap: 10px; box-sizing: border-box; width: min(380px, 92vw); padding: 28px; border: 1px solid light-dark(#e2e5ea, #272b34); border-radius: 14px; background: light-dark(#fff, #14161b) }
  h1 { margin: 0; font-size: 19px }
  p { margin: 0 0 6px; color: light-dark(#555d6d, #a5adbc) }
  [role=alert] { margin: 0; color: light-dark(#bd2532, #f98189) }
  label { font-weight: 600; font-size: 12px }
  input, button { padding: 8px 10px; border-radius: 7px; font: inherit }
  input { border: 1px solid light-dark(#c9ced8, #3b414e); background: none }
  button { border: 0; background: #2359d1; color: #fff; font-weight: 600; cursor: pointer }
</style>
<main>${card}</main>
</html>`;
}
