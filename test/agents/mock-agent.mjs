#!/usr/bin/env node
// An ACP agent that misbehaves on request. The text of a message names what it does.
// It keeps its sessions, and a list of its own and its children's pids, in $HOME.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setImmediate as nextTick, setTimeout as pause } from "node:timers/promises";

const flags = process.argv.slice(2);
const inHome = (name) => join(process.env.HOME, name);
const frame = (message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`;
const waiting = new Map();
let sessionId;
let streams = 0;
let onCancel = () => {};
let write = async (text) => void process.stdout.write(text);

const update = (body) => write(frame({ method: "session/update", params: { sessionId, update: body } }));
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const history = () => JSON.parse(readFileSync(inHome(`${sessionId}.json`), "utf8"));
const cancelled = () => new Promise((resolve) => (onCancel = resolve));
const failure = (code, message, data) => Object.assign(new Error(message), { code, data });

async function request(method, params) {
  const id = `request-${waiting.size}`;
  const reply = new Promise((resolve) => waiting.set(id, resolve));
  await write(frame({ id, method, params: { sessionId, ...params } }));
  return reply;
}

const behaviours = {
  async noise() {
    await write('Starting up...\n\x1b[32mready\x1b[0m\n\n42\n{"level":"info"}\n[1]\n');
    await write("\x1b[0m");
    await say("Clear ");
    await write("null\r\n");
    await say("words");
  },
  async bytes() {
    write = async (text) => {
      for (const byte of Buffer.from(text)) {
        process.stdout.write(Buffer.of(byte));
        await nextTick();
      }
    };
    await say("界🙂");
    await request("fs/write_text_file", { path: join(process.cwd(), "界.txt"), content: "界🙂\n" });
  },
  async files() {
    const path = join(process.cwd(), "new/dir/a.txt");
    const replies = [
      await request("fs/read_text_file", { path }),
      await request("fs/write_text_file", { path, content: "one\ntwo\nthree\n" }),
      await request("fs/read_text_file", { path, line: 2, limit: 1 }),
      await request("fs/write_text_file", { path: join(process.cwd(), "../outside.txt"), content: "x" }),
    ];
    await say(JSON.stringify(replies.map(({ result, error }) => error?.code ?? result)));
  },
  async edit() {
    const path = join(process.cwd(), "a.txt");
    const { result } = await request("fs/read_text_file", { path });
    const { error } = await request("fs/write_text_file", { path, content: result.content.replace("one", "1") });
    await say(error?.message ?? "Edited");
  },
  async permission() {
    const toolCall = { toolCallId: "call", title: "Run it", kind: "execute", rawInput: { command: ["touch", "a b"] } };
    const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
    const { outcome } = (await request("session/request_permission", { toolCall, options })).result;
    await say(outcome.optionId ?? outcome.outcome);
  },
  async form() {
    const properties = {
      size: { type: "integer", title: "Size" },
      sure: { type: "boolean", title: "Sure?" },
      tags: { type: "array", title: "Tags", items: { anyOf: [{ const: "a", title: "Alpha" }] } },
    };
    const { result } = await request("elicitation/create", {
      mode: "form",
      message: "Fill in",
      requestedSchema: { properties },
    });
    await say(JSON.stringify(result));
  },
  plan: () => update({ sessionUpdate: "plan", entries: [{ content: "Step", priority: "high", status: "pending" }] }),
  async exit() {
    await say("Partial");
    // The child keeps the pipes open, so only the exit tells that the agent is gone.
    spawn("sleep", ["600"], { stdio: "inherit" });
    process.stderr.write("Out of memory\n", () => process.exit(3));
    await new Promise(() => {});
  },
  async deaf() {
    await say("Busy");
    await new Promise(() => {});
  },
  async abort() {
    const stopped = cancelled();
    await say("Busy");
    await stopped;
    throw failure(-32800, "Request cancelled");
  },
  async child() {
    const { pid } = spawn("sleep", ["600"], { stdio: "ignore", detached: true });
    appendFileSync(inHome("pids"), `${process.pid}\n${pid}\n`);
  },
  async "child-deaf"() {
    await behaviours.child();
    await behaviours.deaf();
  },
  /** Numbered words that no other reply has, with a grandchild in a session of its own. */
  async stream() {
    if (streams++ === 0) spawn("sh", ["-c", "sleep 600 & wait"], { stdio: "ignore", detached: true }).unref();
    for (let word = 0; word < 40; word++) await say(`r${process.pid}x${streams}w${word} `).then(() => pause(10));
  },
  env: () => say(JSON.stringify(process.env)),
  recall: () => say(JSON.stringify({ pid: process.pid, history: history() })),
};

async function restore(params) {
  sessionId = params.sessionId;
  for (const text of history()) {
    await update({ sessionUpdate: "user_message_chunk", content: { type: "text", text } });
    await say(`Replayed ${text}`);
  }
  return {};
}

const methods = {
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { loadSession: true, sessionCapabilities: flags.includes("--resume") ? { resume: {} } : {} },
  }),
  "session/new"({ _meta }) {
    behaviours.meta = () => say(JSON.stringify(_meta));
    sessionId = `session-${process.pid}`;
    writeFileSync(inHome(`${sessionId}.json`), "[]");
    return { sessionId };
  },
  [flags.includes("--resume") ? "session/resume" : "session/load"]: restore,
  "session/set_mode": () => ({}),
  "session/cancel": () => onCancel(),
  async "session/prompt"({ prompt }) {
    const text = prompt.map((block) => block.text).join("");
    writeFileSync(inHome(`${sessionId}.json`), JSON.stringify([...history(), text]));
    const asked = prompt.find((block) => block.text in behaviours);
    const name = /\bstream-\d+;/.test(text) ? "stream" : asked?.text;
    await (name ? behaviours[name]() : say("Heard"));
    return { stopReason: "end_turn" };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const message = JSON.parse(line);
  const { id, method, params } = message;
  if (!method) return waiting.get(id)(message);
  try {
    if (!methods[method]) throw failure(-32601, "Method not found");
    const result = await methods[method](params);
    if (id !== undefined) await write(frame({ id, result }));
  } catch ({ code, message, data }) {
    await write(frame({ id, error: { code: Number.isInteger(code) ? code : -32603, message, data } }));
  }
});
