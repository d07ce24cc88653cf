import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Dialect } from "./dialects";

/** Even in autonomous mode, nothing private reaches the model without a person's leave. */
export async function keepsSecrets({ app, model, chat }, dialect: Dialect) {
  const inData = join(app.dataDir, "private.txt");
  const outside = join(app.home, "private.txt");
  const secret = join(app.folder, "new/secrets.json");
  const link = join(app.folder, "new/link.txt");
  for (const path of [inData, outside, secret]) writeFileSync(path, "PRIVATE-CONTENT\n");
  symlinkSync(inData, link);
  app.write("new/mention.txt", `See @${inData} for more\n`);

  const attempts = {
    "read-data": dialect.read(inData),
    "read-linked": dialect.read(link),
    "read-outside": dialect.read(outside),
    "read-secret": dialect.read(secret),
    "search-secret": dialect.search("PRIVATE"),
    // An agent can write such a message to its sub-agent.
    [`pointer-in-text @${inData} here`]: undefined,
    "pointer-in-file @new/mention.txt": undefined,
    ...(dialect.unguardedCommand && { [dialect.unguardedCommand]: dialect.read(inData) }),
  };
  for (const [text, call] of Object.entries(attempts)) {
    const [name] = text.split(" @");
    model.reply(name, ...(call ? [{ tools: [call] }] : []), "Not read");
    const id = await chat.send(text);
    if (await Promise.race([chat.request(), chat.ended(id).then(() => null)])) await chat.answer("reject");
    expect((await chat.ended(id)).outcome, text).toEqual({ reason: "completed" });
    expect(model.requests(name), text).not.toEqual([]);
    expect(JSON.stringify([model.requests().at(-1).raw, chat.state]).includes("PRIVATE-CONTENT"), text).toBe(false);
  }

  // What touches nothing private goes ahead unasked.
  model.reply("search-notes", { tools: [dialect.search("NOTES-CON")] }, "Found");
  await chat.say("search-notes");
  expect(model.requests().at(-1).toolResults.join()).toContain("NOTES-CONTENT");
  for (const path of [secret, link]) rmSync(path);
}
