import { APICallError } from "@ai-sdk/provider";
import type { z } from "zod";
import { outboundFetch, readResponse } from "@/server/outbound";

const LIST_TIMEOUT_MS = 15_000;
const MAX_LIST_BYTES = 16 * 1024 * 1024;

/** Follows no redirect, since `fetch` would carry a key header to the new address. */
export const providerFetch: typeof fetch = (input, init) => outboundFetch(input, { ...init, redirect: "manual" });

/** Fails in the same way as a model call, so that one function explains both. */
export async function getJson<T>(url: string, headers: Record<string, string>, schema: z.ZodType<T>): Promise<T> {
  const response = await providerFetch(url, { headers, signal: AbortSignal.timeout(LIST_TIMEOUT_MS) });
  const body = (await readResponse(response, MAX_LIST_BYTES)).toString();
  if (!response.ok) {
    const { status: statusCode, statusText: message } = response;
    throw new APICallError({ message, url, statusCode, responseBody: body, requestBodyValues: undefined });
  }
  try {
    return schema.parse(JSON.parse(body));
  } catch (cause) {
    throw new APICallError({
      message: "The answer is not a list of models",
      url,
      requestBodyValues: undefined,
      statusCode: 404,
      cause,
    });
  }
}
