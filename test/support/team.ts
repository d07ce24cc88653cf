import { onTestFinished } from "vitest";
import { startApp } from "./app";
import { foundTeam } from "./people";

/**
 * A team's server in this process, with its first admin. `join(role)` adds a person with that role in the home
 * workspace. Each person has `api`, `fetch`, `socket` and `workspaceId`, so `openChat(person)` works.
 */
export async function startTeam(options: Parameters<typeof startApp>[0] = {}) {
  const app = await startApp({ ...options, team: true });
  // The shared token opens nothing here.
  app.disconnect();
  const people = await foundTeam(app.url);
  onTestFinished(people.disconnectAll);
  return Object.assign(app, people);
}

export type TestTeam = Awaited<ReturnType<typeof startTeam>>;
