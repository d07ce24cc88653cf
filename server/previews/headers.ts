import type { IncomingHttpHeaders } from "node:http";

/** Browsers send a host's cookies to all of its ports, so ours arrive with every preview request. */
const OUR_COOKIE = /^\s*(=\s*)?(__Host-|__Secure-)?wheelhouse_/i;

/** Makes a request look as if the browser had gone straight to the app, which dev servers insist on. */
export function prepareRequest(headers: IncomingHttpHeaders, previewOrigin: string, appPort: number): void {
  const appOrigin = `http://localhost:${appPort}`;
  const cookies = (headers.cookie ?? "").split(";").filter((pair) => !OUR_COOKIE.test(pair));
  headers.cookie = cookies.join(";").trim();
  if (!headers.cookie) delete headers.cookie;
  headers.host = `localhost:${appPort}`;
  if (headers.origin) headers.origin = appOrigin;
  if (headers.referer?.startsWith(`${previewOrigin}/`))
    headers.referer = headers.referer.replace(previewOrigin, appOrigin);
  else delete headers.referer;
  for (const name of Object.keys(headers)) if (/^(x-forwarded-|forwarded$)/.test(name)) delete headers[name];
}

/** Keeps redirects inside the preview, lets the IDE alone frame it, and stops the app from replacing our cookies. */
export function prepareResponse(headers: IncomingHttpHeaders, ideOrigin: string, appPort: number): void {
  const appOrigin = new RegExp(
    `^(http:)?//(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0|\\[::1?\\]):${appPort}(/+|$|(?=[?#]))`,
  );
  if (headers.location) headers.location = headers.location.replace(appOrigin, "/");
  headers["set-cookie"] &&= headers["set-cookie"]
    .filter((cookie) => !OUR_COOKIE.test(cookie))
    .map((cookie) => cookie.replace(/;\s*domain=[^;]*/gi, ""));
  delete headers["x-frame-options"];
  delete headers["clear-site-data"];
  const policy = String(headers["content-security-policy"] ?? "").replace(/frame-ancestors[^;,]*;?/gi, "");
  // A policy cannot name an IPv6 address.
  const framing = ideOrigin.includes("[") ? "" : `frame-ancestors 'self' ${ideOrigin}`;
  headers["content-security-policy"] = [policy.trim(), framing].filter(Boolean).join(", ");
}
