import { html } from "hono/html";
import { plainPage } from "./plain-page";

/** Stands alone, since nothing else is served before sign-in. `next` is where to go afterwards. */
export function signInPage(options: { base: string; next: string; wrongToken: boolean }): ReturnType<typeof html> {
  const form = html`
  <form method="post" action="${options.base}sign-in">
    <h1>Sign in to Wheelhouse</h1>
    <p>Open the link that the server printed when it started, or paste its token here.</p>
    <label for="token">Token</label>
    <input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
    ${options.wrongToken ? html`<p role="alert">That is not this server's token.</p>` : ""}
    <input type="hidden" name="next" value="${options.next}">
    <button>Sign in</button>
  </form>`;
  return plainPage("Sign in", form);
}
