import { EventSourceParserStream } from "eventsource-parser/stream";
import { AppError } from "@/lib/errors";
import type { ProgressEvent } from "@/server/chat-api/progress";

export interface Connection {
  /** Ends in `/`. */
  url: string;
  token: string;
}

async function request({ url, token }: Connection, path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(url + path, {
    ...init,
    headers: { ...init.headers, authorization: `Bearer ${token}` },
  }).catch(() => {
    throw new AppError("unavailable", `No Wheelhouse answers at ${url}.`);
  });
  if (response.ok) return response;
  const { message = `${url} answered ${response.status}.` }: { message?: string } = await response
    .json()
    .catch(() => ({}));
  throw new AppError("bad_request", message);
}

export async function get<Data>(connection: Connection, path: string, init?: RequestInit): Promise<Data> {
  const { data }: { data: Data } = await (await request(connection, path, init)).json();
  return data;
}

export function post<Data>(connection: Connection, path: string, body: object): Promise<Data> {
  return get(connection, path, { method: "POST", body: JSON.stringify(body) });
}

export type WantedTurn = { requestId: string } | { turnId: string };

export async function* follow(
  connection: Connection,
  sessionId: string,
  wanted: WantedTurn,
): AsyncGenerator<{ id: string; event: Omit<ProgressEvent, "id"> }> {
  const path = `agent/progress/${sessionId}`;
  const { body } = await ("turnId" in wanted
    ? request(connection, path, { headers: { "last-event-id": `${wanted.turnId}:0:0` } })
    : request(connection, `${path}?${new URLSearchParams({ request_id: wanted.requestId })}`));
  try {
    for await (const { id = "", event, data } of body
      ?.pipeThrough(new TextDecoderStream())
      .pipeThrough(new EventSourceParserStream()) ?? []) {
      if (event !== "ping") yield { id, event: JSON.parse(data) };
    }
  } catch {
    throw new AppError("unavailable", "The connection to the server was lost. The session keeps what was said.");
  }
}
