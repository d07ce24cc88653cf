import { expect } from "vitest";
import { startApi } from "@/test/api/support";
import { openChat } from "@/test/support/chat";

export const call = (name, input = {}) => ({ tools: [{ name, input }] });
export const create = (task_description, more = {}) => call("create_sub_session", { task_description, ...more });
export const write = (path, content) => call("write_file", { path, content });
export const WAIT = call("check_sub_progress", { wait_for: "terminal_or_attention" });

export async function startTree(options = {}, config = {}) {
  const api = await startApi(options);
  const { app, model } = api;
  const parent = openChat(app, config);
  const children = (id = parent.sessionId) =>
    app.services.sessions
      .all()
      .filter(({ parentId }) => parentId === id)
      .sort((a, b) => a.task.createdAt - b.task.createdAt);
  let prompts = 0;

  /** Has an agent make these calls in one turn, and returns what the model got back for each. */
  async function use(steps, chat = parent) {
    const prompt = `<prompt ${prompts++}>`;
    model.reply(prompt, ...steps, "Over");
    await chat.say(prompt);
    return model
      .requests(prompt)
      .slice(1)
      .map(({ toolResults }) => toolResults.join());
  }

  /** Starts a sub-agent that stays in the middle of its first reply until `hold` is released. */
  async function spawn(task, more = {}, ...after) {
    const hold = model.hold();
    const [first = { rest: "done." }, ...rest] = after;
    // The line break keeps the script from matching the title in a report.
    model.reply(`\n${task}`, { text: "Working… ", hold, ...first }, ...rest);
    const [answer] = await use([create(task, more)]);
    expect(answer).toContain('"success":true');
    await hold.reached;
    const id = JSON.parse(answer).session_id;
    const { workspaceId } = app.services.sessions.summary(id);
    const host = {
      workspaceId,
      get api() {
        return app.api;
      },
    };
    return { id, hold, workspaceId, chat: openChat(host, {}, id) };
  }

  /** The parent's turn on a message that holds this text, once it has ended. */
  const heard = (text) =>
    parent.until(({ turns }) => turns.find((turn) => turn.outcome && turn.messages.some((m) => m.text.includes(text))));

  return { ...api, parent, children, use, spawn, heard };
}
