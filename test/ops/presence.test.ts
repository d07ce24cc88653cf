import { expect, test } from "vitest";
import { applyDelta } from "@/lib/deltas";
import { SHARE_PARAMETER } from "@/lib/team";
import { openChat } from "@/test/support/chat";
import { scriptedModel } from "@/test/support/stand-ins";
import { startTeam } from "@/test/support/team";

/** A browser tab, with everything that it has been told. */
async function openTab({ api }, tabId = "tab") {
  const told = [];
  const known = new Map();
  const onData = (delta) => told.push(applyDelta(known, delta));
  const subscription = api.presence.watch.subscribe({ tabId }, { onData });
  await expect.poll(() => told.length).toBeGreaterThan(0);
  return {
    told,
    now: () => told.at(-1).map(({ person, ...place }) => ({ name: person.name, ...place })),
    move: (place) => api.presence.move.mutate({ tabId, place }),
    close: () => subscription.unsubscribe(),
  };
}

test("each person is told only as much of where the others are as they may see", async () => {
  const team = await startTeam({ env: (await scriptedModel()).env });
  const { workspaceId } = team;
  const editor = await team.join("editor", "Editor");
  const [shared, other] = [openChat(editor), openChat(editor)];
  for (const chat of [shared, other]) await chat.say("hello");
  const { sessionId } = shared;
  const { token } = await editor.api.shares.create.mutate({ sessionId, kind: "watch", days: 1 });

  const admin = await openTab(team.admin);
  const viewer = await openTab(await team.join("viewer"));
  const outsider = await openTab(await team.join(null));
  const guest = await openTab(team.client({}, { [SHARE_PARAMETER]: token }));
  const working = await openTab(editor);

  await working.move({ workspaceId, sessionId: other.sessionId, file: "private-plan.md" });
  await expect
    .poll(admin.now)
    .toMatchObject([{ name: "Editor", sessionId: other.sessionId, workspaceName: "project" }]);
  await working.move({ workspaceId, sessionId, file: "private-plan.md", terminalId: "t1", typing: true });
  await expect.poll(admin.now).toMatchObject([{ sessionId, file: "private-plan.md", terminalId: "t1", typing: true }]);
  await expect.poll(viewer.now).toMatchObject([{ sessionId, file: "private-plan.md", terminalId: null }]);
  await expect.poll(guest.now).toMatchObject([{ name: "Editor", sessionId, typing: true }]);

  // What a tab says of itself counts only as far as its rights go.
  await outsider.move({ workspaceId, sessionId, typing: true });
  await guest.move({ workspaceId, sessionId, file: "claimed.md", typing: true });
  await expect.poll(working.now).toMatchObject([{ name: "Guest", sessionId, file: null, typing: false }]);

  working.close();
  await expect.poll(guest.now).toEqual([]);
  for (const word of [workspaceId, other.sessionId, "private-plan", '"t1"', "project", "Admin"])
    expect(JSON.stringify(guest.told)).not.toContain(word);
  expect(outsider.told).toEqual([[]]);

  editor.disconnect();
  const leaving = await team.join("viewer", "Leaving");
  await (await openTab(leaving)).move({ workspaceId });
  await expect.poll(viewer.now).toMatchObject([{ name: "Guest" }, { name: "Leaving" }]);
  await team.admin.api.people.remove.mutate({ personId: leaving.id });
  await expect.poll(viewer.now).toMatchObject([{ name: "Guest" }]);
});
