/**
 * The scripted model: a loopback server that speaks the Anthropic, OpenAI (chat and Responses) and Gemini formats.
 *
 *   const model = await startModel();                    // stop it with `await model.stop()`
 *   const app = await startApp({ env: model.env });
 *
 *   model.reply("hello", "Hi there");                    // when the person's message contains "hello"
 *   model.reply("make a file",                           // a turn of two steps
 *     { reasoning: "Hmm", tools: [{ name: "write_file", input: { path: "a.txt", content: "x" } }] },
 *     "Done");
 *   model.reply("busy", { error: { status: 429, times: 1 }, text: "Second try" });
 *   model.reply("fast", { text: long, chunkSize: 5, chunkMs: 5 });
 *
 *   const hold = model.hold();
 *   model.reply("slow", { text: "First half. ", hold, rest: "Second half." });
 *   await hold.reached;  …  hold.release();
 *
 *   const request = await model.waitForRequest("hello"); // .prompt .messages .system .tools .toolResults .raw .body
 *
 * Replies are chosen by content, never by call order. The script is the one that matches last in the newest user
 * message of the running turn, and the step is the number of replies that follow that message. Anything else is
 * answered with `DEFAULT_REPLY`. After a stopped turn, script the next message too: its request still ends with the
 * unanswered one. Title requests are answered with `TITLE` and kept out of `requests()`.
 */
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { type ChatCompletionRequest, type ChatMessage, type FixtureResponse, LLMock } from "@copilotkit/aimock";
import { Hold, streamFrames } from "./model-stream";

export const DEFAULT_REPLY = "Noted.";
export const TITLE = "Scripted title";

export interface Reply {
  text?: string;
  reasoning?: string;
  /** A string `input` is sent as it is, for malformed arguments. Only the Responses format has a `namespace`. */
  tools?: { name: string; input: unknown; namespace?: string }[];
  /** An HTTP error. With `times` it is given that often, and then the rest of this reply is. */
  error?: { status: number; message?: string; retryAfter?: number; times?: number };
  /** Keeps the stream open after `text`. Then come `rest` and `tools`. */
  hold?: Hold;
  rest?: string;
  /** Drops the connection after `text`, or after the hold. */
  cut?: boolean;
  /** Characters in a chunk, and the time between chunks. */
  chunkSize?: number;
  chunkMs?: number;
  usage?: { input: number; output: number };
  finishReason?: "length" | "content_filter";
}

type Step = string | Reply | ((request: ModelRequest) => string | Reply);

/** Text to find in the user's message, or a test of the whole request, which is tried first. */
type Match = string | RegExp | ((request: ModelRequest) => boolean);

export interface ModelRequest {
  path: string;
  headers: IncomingHttpHeaders;
  /** The body as it arrived, and parsed. Pictures and files are only here. */
  raw: string;
  body: Record<string, unknown>;
  model: string;
  system: string;
  /** The conversation without the system prompt, in one shape for every format. */
  messages: { role: "user" | "assistant" | "tool"; text: string; toolCalls: string[] }[];
  /** What the user has said since the model last finished a turn. */
  prompt: string;
  /** The results that answer the model's latest tool calls. */
  toolResults: string[];
  /** The names of the offered tools. */
  tools: string[];
}

export interface Model {
  url: string;
  /** Aims the built-in agent at this model. */
  env: Record<string, string>;
  /** Scripts a turn, one step per model call. Of two scripts that match at the same place, the later one wins. */
  reply(match: Match, ...steps: Step[]): void;
  hold(): Hold;
  /** The requests so far, oldest first. Text is looked for in their `prompt`. */
  requests(match?: Match): ModelRequest[];
  /** The first matching request, past or future. */
  waitForRequest(match: Match): Promise<ModelRequest>;
  titleRequests(): ModelRequest[];
  stop(): Promise<void>;
}

interface Script {
  match: Match;
  steps: Step[];
}

interface Exchange {
  incoming: IncomingMessage;
  raw: string;
  reply?: Reply;
}

export async function startModel(): Promise<Model> {
  const scripts: Script[] = [];
  const received: ModelRequest[] = [];
  const titles: ModelRequest[] = [];
  const holds: Hold[] = [];
  const failures = new Map<object, number>();
  const exchanges = new Map<string, Exchange>();
  const arrivals = new EventEmitter().setMaxListeners(0);
  let nextExchange = 0;

  function answer(request: ModelRequest): Reply {
    if (asksForTitle(request)) {
      titles.push(request);
      return { text: /"(json_schema|json_object)"/.test(request.raw) ? JSON.stringify({ title: TITLE }) : TITLE };
    }
    received.push(request);
    arrivals.emit("request");
    const step = findStep(scripts, request) ?? DEFAULT_REPLY;
    const made = typeof step === "function" ? step(request) : step;
    const reply = typeof made === "string" ? { text: made } : made;
    if (!reply.error?.times) return reply;
    const count = (failures.get(reply.error) ?? 0) + 1;
    failures.set(reply.error, count);
    return count > reply.error.times ? { ...reply, error: undefined } : reply;
  }

  const mock = new LLMock({ host: "127.0.0.1", port: 0, logLevel: "silent", journalMaxEntries: 1 });
  // One fixture for each exchange, since the chunk size belongs to the fixture. Its predicate is the first to see
  // the request in aimock's common shape.
  function addFixture(id: string, exchange: Exchange): void {
    const fixture = {
      chunkSize: undefined as number | undefined,
      match: {
        predicate(common: ChatCompletionRequest): boolean {
          if (common._context !== id) return false;
          exchange.reply ??= answer(describe(common, exchange));
          const { chunkSize, hold, cut, text } = exchange.reply;
          fixture.chunkSize = chunkSize ?? (((hold || cut) && text?.length) || undefined);
          return true;
        },
      },
      response: () => toFixtureResponse(exchange.reply ?? {}),
    };
    mock.addFixture(fixture);
  }
  await mock.start();

  // aimock writes the wire formats. This server stands in front of it to keep raw requests and to pace the stream.
  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const id = String(nextExchange++);
    const exchange: Exchange = { incoming, raw: await readText(incoming) };
    if (exchanges.size === 0) mock.clearFixtures();
    exchanges.set(id, exchange);
    addFixture(id, exchange);
    const upstream = await fetch(mock.url + incoming.url, {
      method: incoming.method,
      headers: { "content-type": "application/json", "x-aimock-context": id },
      body: exchange.raw || undefined,
    }).finally(() => exchanges.delete(id));
    // Gemini ends a reply that calls tools with STOP. It has no such reason as the one aimock writes.
    let body = (await upstream.text()).replace('"finishReason":"FUNCTION_CALL"', '"finishReason":"STOP"');
    for (const { name, namespace } of exchange.reply?.tools ?? []) {
      if (namespace) body = body.replaceAll(`"name":"${name}"`, `"namespace":"${namespace}","name":"${name}"`);
    }
    for (const name of ["content-type", "retry-after"]) {
      const value = upstream.headers.get(name);
      if (value) response.setHeader(name, value);
    }
    response.statusCode = upstream.status;
    const reply = upstream.ok ? exchange.reply : undefined;
    await streamFrames(response, body, { ...reply, after: reply?.text?.length ?? 0 });
  }

  const server = createServer((incoming, response) => {
    serve(incoming, response).catch((error) => response.destroy(error));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const requests = (match: Match = ""): ModelRequest[] =>
    received.filter((request) => (typeof match === "function" ? match(request) : endOf(match, request.prompt) >= 0));

  return {
    url,
    env: { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: url, WHEELHOUSE_MODEL: "anthropic:claude-sonnet-4-5" },
    reply: (match, ...steps) => void scripts.unshift({ match, steps }),
    hold() {
      const hold = new Hold();
      holds.push(hold);
      return hold;
    },
    requests,
    async waitForRequest(match) {
      for (;;) {
        const [found] = requests(match);
        if (found) return found;
        await once(arrivals, "request");
      }
    },
    titleRequests: () => [...titles],
    async stop() {
      if (!server.listening) return;
      server.close();
      server.closeAllConnections();
      for (const hold of holds) hold.release();
      await mock.stop();
    },
  };
}

function asksForTitle({ tools, system, raw }: ModelRequest): boolean {
  const asksForJson = /"json_schema"/.test(raw) && /"properties":\{"title"/.test(raw);
  return tools.length === 0 && (asksForJson || /\btitles?\b/i.test(system.slice(0, 600)));
}

/** Where the last match in the text ends, or -1. */
function endOf(match: string | RegExp, text: string): number {
  if (typeof match === "string") return text.includes(match) ? text.lastIndexOf(match) + match.length : -1;
  const last = [...text.matchAll(new RegExp(match, `${match.flags.replace("g", "")}g`))].at(-1);
  return last ? last.index + last[0].length : -1;
}

/** The messages since the model's last reply that called no tool. */
function runningTurn(messages: ModelRequest["messages"]): ModelRequest["messages"] {
  const end = messages.findLastIndex(
    (message, index) =>
      message.role === "assistant" && message.toolCalls.length === 0 && messages[index + 1]?.role !== "assistant",
  );
  return messages.slice(end + 1);
}

function findStep(scripts: Script[], request: ModelRequest): Step | undefined {
  const turn = runningTurn(request.messages);
  // The Responses format splits one reply into several messages in a row.
  const repliesAfter = (start: number): number =>
    turn.filter((message, at) => at > start && message.role === "assistant" && turn[at - 1]?.role !== "assistant")
      .length;

  const tested = scripts.find(({ match }) => typeof match === "function" && match(request));
  if (tested) return tested.steps[Math.min(repliesAfter(-1), tested.steps.length - 1)];

  for (let at = turn.length - 1; at >= 0; at--) {
    const { role, text } = turn[at]!;
    if (role !== "user") continue;
    // A pattern that matches nothing in particular, such as "", yields to every other.
    const ends = scripts.map(({ match }) => (typeof match === "function" ? -1 : match === "" ? 0 : endOf(match, text)));
    const best = Math.max(-1, ...ends);
    if (best >= 0) return scripts[ends.indexOf(best)]!.steps[repliesAfter(at)];
  }
}

function contentOf({ content }: ChatMessage): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
}

function describe(common: ChatCompletionRequest, { incoming, raw }: Exchange): ModelRequest {
  const isSystem = ({ role }: ChatMessage): boolean => ["system", "developer"].includes(role);
  const messages = common.messages
    .filter((message) => !isSystem(message))
    .map((message) => ({
      role: message.role as "user" | "assistant" | "tool",
      text: contentOf(message),
      toolCalls: (message.tool_calls ?? []).map((call) => call.function.name),
    }));
  const texts = (role: string, among: typeof messages): string[] =>
    among.filter((message) => message.role === role).map((message) => message.text);
  return {
    path: incoming.url ?? "",
    headers: incoming.headers,
    raw,
    body: JSON.parse(raw),
    model: common.model,
    system: common.messages.filter(isSystem).map(contentOf).join("\n"),
    messages,
    prompt: texts("user", runningTurn(messages)).join("\n"),
    toolResults: texts("tool", messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)),
    tools: (common.tools ?? []).map((tool) => tool.function?.name),
  };
}

function toFixtureResponse({ text, rest, reasoning, tools, error, usage, finishReason }: Reply): FixtureResponse {
  if (error) {
    const { status, retryAfter, message = `Scripted error ${status}` } = error;
    return { error: { message }, status, retryAfter };
  }
  const content = (text ?? "") + (rest ?? "");
  const { input = 100, output = 10 } = usage ?? {};
  const common = {
    reasoning,
    finishReason,
    usage: {
      ...{ input_tokens: input, prompt_tokens: input, promptTokenCount: input },
      ...{ output_tokens: output, completion_tokens: output, candidatesTokenCount: output },
    },
  };
  if (!tools?.length) return { ...common, content };
  const toolCalls = tools.map(({ name, input }) => ({
    name,
    arguments: typeof input === "string" ? input : JSON.stringify(input),
  }));
  return content ? { ...common, content, toolCalls } : { ...common, toolCalls };
}
