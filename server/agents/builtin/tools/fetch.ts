import { z } from "zod";
import { AppError, messageOf } from "@/lib/errors";
import { readResponse } from "@/server/outbound";
import { fitPicture } from "@/server/uploads/pictures";
import { MAX_MEDIA_BYTES, mediaPart } from "../entries";
import { defineTool } from "./define";
import type { ToolContext, ToolResult } from "./types";

const MAX_REDIRECTS = 10;
const TIMEOUT_MS = 30_000;
/** Converting HTML holds up the server, so a page is cut to this first. */
const MAX_HTML_CHARS = 2_000_000;
const HEADERS = { "user-agent": "Wheelhouse", accept: "text/markdown, text/html;q=0.9, */*;q=0.8" };

export const fetchPage = defineTool({
  name: "fetch",
  description:
    "Get a web page, a text file, a picture or a PDF by its address. HTML comes as plain text with its links.",
  kind: "fetch",
  parallel: true,
  input: z.object({ url: z.string().describe("An http or https address") }),
  title: ({ url }) => `Fetch ${url}`,
  async run(input, context) {
    let url = webAddress(input.url);
    const allowed = new Set<string>();
    for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
      if (!allowed.has(url.origin)) await context.permit({ type: "fetch", url: url.href });
      allowed.add(url.origin);
      const result = await get(url, context);
      if (!(result instanceof URL)) return result;
      url = result;
    }
    throw new AppError("bad_request", `${input.url} redirects more than ${MAX_REDIRECTS} times.`);
  },
});

function webAddress(address: string, base?: URL): URL {
  const url = URL.canParse(address, base) ? new URL(address, base) : null;
  if (url && ["http:", "https:"].includes(url.protocol)) return url;
  throw new AppError("bad_request", `${address} is not an http or https address.`);
}

/** Resolves to the content, or to where it has moved. */
async function get(url: URL, context: ToolContext): Promise<ToolResult | URL> {
  const request = new AbortController();
  const timer = setTimeout(() => request.abort(new Error(`no answer in ${TIMEOUT_MS / 1000} seconds`)), TIMEOUT_MS);
  try {
    const signal = AbortSignal.any([context.signal, request.signal]);
    const response = await context.runner.fetch(url, { headers: HEADERS, redirect: "manual", signal });
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (location) return webAddress(location, url);
    const content = await contentOf(
      url,
      response.headers.get("content-type") ?? "",
      await readResponse(response, MAX_MEDIA_BYTES),
    );
    return response.ok ? content : { text: `Status ${response.status}.\n${content.text}`, isError: true };
  } catch (error) {
    if (error instanceof AppError) throw error;
    const cause = error instanceof Error && error.cause ? error.cause : error;
    throw new AppError("unavailable", `${url.href} could not be fetched: ${messageOf(cause)}`);
  } finally {
    clearTimeout(timer);
    request.abort();
  }
}

async function contentOf(url: URL, contentType: string, body: Buffer): Promise<ToolResult> {
  const mime = contentType.split(";")[0]?.trim().toLowerCase() ?? "";
  if (mime === "application/pdf" || /^image\/(png|jpeg|gif|webp)$/.test(mime)) {
    const name = url.pathname.split("/").at(-1) || url.hostname;
    const file = mime === "application/pdf" ? { mime, bytes: body } : await fitPicture(name, body);
    return { text: `${url.href} is attached below.`, media: [mediaPart(name, file.mime, file.bytes)] };
  }
  const text = decode(body, contentType);
  if (text.includes("\0")) throw new AppError("bad_request", `${url.href} is binary (${mime || "no type given"}).`);
  return { text: (mime.includes("html") ? await htmlToText(text, url) : text) || "(The response is empty.)" };
}

function decode(body: Buffer, contentType: string): string {
  const label = /charset=["']?([\w-]+)/i.exec(`${contentType} ${body.toString("latin1", 0, 1024)}`)?.[1];
  try {
    return new TextDecoder(label).decode(body);
  } catch {
    return new TextDecoder().decode(body);
  }
}

async function htmlToText(html: string, url: URL): Promise<string> {
  const { convert } = await import("html-to-text");
  return convert(html.slice(0, MAX_HTML_CHARS), {
    wordwrap: false,
    limits: { maxDepth: 200 },
    selectors: [
      { selector: "a", options: { baseUrl: url.origin, hideLinkHrefIfSameAsText: true } },
      { selector: "table", format: "dataTable" },
      ...["h1", "h2", "h3", "h4", "h5", "h6"].map((selector) => ({ selector, options: { uppercase: false } })),
      ...["img", "svg", "nav", "noscript"].map((selector) => ({ selector, format: "skip" })),
    ],
  });
}
