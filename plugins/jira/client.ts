import { setTimeout as delay } from "node:timers/promises";
import type { PluginApi } from "@/server/plugins/api";
import { type DocumentNode, fromText, toText } from "./document";

const REQUEST_MS = 20_000;
const MAX_TRIES = 4;
const MAX_WAIT_SECONDS = 30;
const PAGE_SIZE = 100;
const MAX_COMMENTS = 5000;
/** Asking again would get the same answer. */
const REFUSALS = [400, 403, 404, 422];

/** Whether Jira has said no, as opposed to being down or busy. */
export const isRefusal = (error: unknown): error is Error => error instanceof Error && "refused" in error;

export interface Ticket {
  summary: string;
  status: string;
  description: string;
}

/** The parts of Jira Cloud's REST API, version 3, that the plugin needs. */
export class Jira {
  constructor(
    private readonly access: { url: string; email: string; token: string },
    private readonly ExpectedError: PluginApi["ExpectedError"],
  ) {}

  async ticket(key: string): Promise<Ticket> {
    type Issue = { fields: { summary: string; status: { name: string }; description: DocumentNode | null } };
    const { fields } = await this.#request<Issue>(key, "?fields=summary,status,description");
    return { summary: fields.summary, status: fields.status.name, description: toText(fields.description).trim() };
  }

  /** Oldest first. Jira may give fewer on a page than were asked for. */
  async comments(key: string): Promise<string[]> {
    type Page = { total: number; comments: { body: DocumentNode }[] };
    const all: string[] = [];
    for (;;) {
      const { total, comments } = await this.#request<Page>(
        key,
        `/comment?orderBy=created&startAt=${all.length}&maxResults=${PAGE_SIZE}`,
      );
      all.push(...comments.map(({ body }) => toText(body).trim()));
      if (comments.length === 0 || all.length >= Math.min(total, MAX_COMMENTS)) return all;
    }
  }

  async comment(key: string, text: string): Promise<void> {
    await this.#request(key, "/comment", { body: fromText(text) });
  }

  /** Does nothing if the ticket is there already. A status is reached through a transition, which is named by id. */
  async move(key: string, status: string): Promise<void> {
    const same = (name: string): boolean => name.toLowerCase() === status.toLowerCase();
    if (same((await this.ticket(key)).status)) return;
    const { transitions } = await this.#request<{ transitions: { id: string; to: { name: string } }[] }>(
      key,
      "/transitions",
    );
    const transition = transitions.find(({ to }) => same(to.name));
    if (!transition) {
      throw this.#refusal(
        `${key} cannot move to "${status}". It can move to: ${transitions.map(({ to }) => to.name).join(", ") || "nothing"}.`,
      );
    }
    await this.#request(key, "/transitions", { transition: { id: transition.id } });
  }

  #refusal(message: string): Error {
    return Object.assign(new this.ExpectedError(message), { refused: true });
  }

  async #request<Answer>(key: string, path: string, body?: object): Promise<Answer> {
    const { url, email, token } = this.access;
    const unreachable = (): never => {
      throw new this.ExpectedError(`Jira gave no usable answer at ${url}.`);
    };
    for (let tries = 1; ; tries++) {
      const response = await fetch(`${url.replace(/\/+$/, "")}/rest/api/3/issue/${encodeURIComponent(key)}${path}`, {
        method: body ? "POST" : "GET",
        body: body && JSON.stringify(body),
        headers: {
          authorization: `Basic ${Buffer.from(`${email}:${token}`).toString("base64")}`,
          accept: "application/json",
          "content-type": "application/json",
        },
        redirect: "error",
        signal: AbortSignal.timeout(REQUEST_MS),
      }).catch(unreachable);
      if (response.status === 204) return undefined as Answer;
      if (response.ok) return response.json().catch(unreachable);
      const problem: { errorMessages?: string[]; errors?: Record<string, string> } | null = await response
        .json()
        .catch(() => null);
      // A request that was rate limited, or met another transition, was not carried out: even a POST can be sent again.
      const wait = Number(response.headers.get("retry-after") ?? 2 ** tries);
      if (![409, 429].includes(response.status) || tries === MAX_TRIES || !(wait <= MAX_WAIT_SECONDS)) {
        const message = [
          `Jira answered ${response.status} for ${key}.`,
          ...(problem?.errorMessages ?? []),
          ...Object.entries(problem?.errors ?? {}).map(([field, text]) => `${field}: ${text}`),
        ].join(" ");
        throw REFUSALS.includes(response.status) ? this.#refusal(message) : new this.ExpectedError(message);
      }
      await delay(wait * 1000);
    }
  }
}
