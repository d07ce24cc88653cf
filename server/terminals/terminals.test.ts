import { once } from "node:events";
import xterm from "@xterm/headless";
import { expect, test } from "vitest";
import { ACK_STEP_BYTES } from "@/lib/terminal/protocol";
import { startApp } from "@/test/support/app";
import { CUT_OFF_BYTES } from "./viewers";

/** A viewer as the browser is one, with a real xterm. While `asleep` it acknowledges nothing. */
async function view(app, terminalId, { asleep = false } = {}) {
  const socket = app.socket("/sockets/terminal", { workspaceId: app.workspaceId, terminalId });
  const screen = new xterm.Terminal({ allowProposedApi: true, scrollback: 5000 });
  const send = (message) => socket.send(JSON.stringify(message));
  let acknowledged = 0;
  const viewer = {
    socket,
    screen,
    send,
    asleep,
    drawn: 0,
    messages: [],
    type: (data) => send({ type: "input", data }),
    lines: () =>
      Array.from({ length: screen.buffer.active.length }, (_, row) =>
        screen.buffer.active.getLine(row).translateToString(true),
      ),
    acknowledge() {
      if (viewer.asleep || viewer.drawn - acknowledged < ACK_STEP_BYTES) return;
      acknowledged = viewer.drawn;
      send({ type: "ack", bytes: acknowledged });
    },
  };
  socket.on("message", (data, binary) => {
    if (binary) {
      return screen.write(data, () => {
        viewer.drawn += data.length;
        viewer.acknowledge();
      });
    }
    const message = JSON.parse(data);
    viewer.messages.push(message);
    if (message.cols)
      screen.write(message.type === "screen" ? "\x1bc" : "", () => screen.resize(message.cols, message.rows));
  });
  await once(socket, "open");
  return viewer;
}

async function start(options = {}, terminal = {}) {
  const app = await startApp(options);
  const { workspaceId } = app;
  const { id } = await app.api.terminals.create.mutate({ workspaceId, ...terminal });
  return { app, id, input: { workspaceId, id }, list: () => app.services.terminals.list(workspaceId) };
}

test("a shell outlives its socket, and a new viewer gets its screen and modes", async () => {
  const { app, id, list } = await start();
  const first = await view(app, id);
  first.type("kept=界🙂; echo one$((1+1)); printf '\\e[?1049h\\e[?1hfull%s' screen; cat\r");
  await expect.poll(first.lines).toContain("fullscreen");
  await expect.poll(list).toMatchObject([{ name: "cat" }]);
  first.socket.terminate();

  const second = await view(app, id);
  await expect.poll(second.lines).toContain("fullscreen");
  expect([second.screen.buffer.active.type, second.screen.modes.applicationCursorKeysMode]).toEqual([
    "alternate",
    true,
  ]);
  second.type("\x04printf '\\e[?1049l\\n'; echo $kept\r");
  await expect.poll(second.lines).toEqual(expect.arrayContaining(["one2", "界🙂"]));
  second.type("exit\r");
  await expect.poll(list).toEqual([]);
});

test("viewers share one screen, and the last to ask sets its size", async () => {
  const { app, id } = await start();
  const [first, second] = [await view(app, id), await view(app, id)];
  first.send({ type: "resize", cols: 100, rows: 30 });
  await expect.poll(() => second.screen.cols).toBe(100);
  second.send({ type: "resize", cols: 120, rows: 40 });
  second.type("echo; stty size\r");
  await expect.poll(first.lines).toContain("40 120");
  expect(first.messages.filter(({ type }) => type === "role").map(({ driver }) => driver)).toEqual([true, false]);
});

test("with nobody watching, the server answers a program's queries", async () => {
  const script = "stty -echo; printf '\\e[6n'; read -d R answer; echo $answer | cut -c3-; exit 3";
  const { app, input, list } = await start({}, { name: "Ask", command: "bash", args: ["-c", script] });
  await expect.poll(list).toMatchObject([{ name: "Ask", exit: { code: 3 } }]);
  expect(await app.api.terminals.lastOutput.query(input)).toBe("1;1");
});

test("a sleeping viewer holds up nobody, is sent a bounded amount, and wakes to the present screen", async () => {
  const { app, id } = await start();
  const [awake, sleeper] = [await view(app, id), await view(app, id, { asleep: true })];
  awake.type("seq 400000\r");
  await expect.poll(awake.lines, { interval: 200 }).toContain("400000");
  expect(awake.messages.filter(({ type }) => type === "screen")).toHaveLength(1);
  expect(sleeper.drawn).toBeLessThan(1.25 * CUT_OFF_BYTES);
  sleeper.asleep = false;
  sleeper.acknowledge();
  await expect.poll(sleeper.lines).toContain("400000");
});

test("a program waits for its only viewer, but not for ever", async () => {
  const { app, id } = await start();
  const sleeper = await view(app, id, { asleep: true });
  sleeper.type("seq 200000; echo > done\r");
  await expect.poll(() => app.read("done")).toBe("\n");
  expect(sleeper.drawn).toBeLessThan(CUT_OFF_BYTES / 3);
});

test("knows the last command's output, and the files that it names", async () => {
  const { app, id, input } = await start({ files: { "sub/a.ts": "", "top.ts": "" } });
  const viewer = await view(app, id);
  viewer.type("PS1='> '; cd sub\r");
  await expect.poll(viewer.lines).toContain("> ");
  viewer.type("printf '%0200d\\n' 7\r");
  const lastOutput = () => app.api.terminals.lastOutput.query(input);
  await expect.poll(lastOutput).toBe(`> printf '%0200d\\n' 7\n${"7".padStart(200, "0")}`);
  const paths = ["top.ts", `${app.folder}/sub/a.ts`, "none.ts", "../../home/.gitconfig", "a.ts"];
  const fromShellFolder = process.platform === "linux" ? "sub/a.ts" : null;
  expect(await app.api.terminals.locate.query({ ...input, paths })).toEqual([
    "top.ts",
    "sub/a.ts",
    null,
    null,
    fromShellFolder,
  ]);
});

test("bad input closes that socket alone, with the reason", async () => {
  const { app, id, input, list } = await start();
  const closing = async ({ socket }) => (await once(socket, "close")).join(" ");
  const viewer = await view(app, id);
  viewer.send({ type: "resize", cols: 1e9, rows: 0 });
  expect(await closing(viewer)).toBe("4000 The terminal did not understand a message.");
  expect(list()).toHaveLength(1);
  const closed = closing(await view(app, id));
  await app.api.terminals.close.mutate(input);
  expect(await closed).toBe("4000 That terminal has been closed.");
  await expect(app.api.terminals.create.mutate({ workspaceId: app.workspaceId, cwd: ".." })).rejects.toThrow("outside");
});
