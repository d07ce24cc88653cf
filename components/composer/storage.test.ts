import { expect, onTestFinished, test, vi } from "vitest";

test("in a team, the next person to use a browser does not get the last one's draft", async () => {
  const stored = new Map<string, string>();
  onTestFinished(() => void vi.unstubAllGlobals());
  vi.stubGlobal("localStorage", {
    getItem: (key) => stored.get(key) ?? null,
    setItem: (key, value) => stored.set(key, value),
    removeItem: (key) => stored.delete(key),
  });
  function loadPageAs(id: string) {
    const boot = { me: { id }, workspace: { id: "home" }, team: { shared: false } };
    vi.stubGlobal("document", { getElementById: () => ({ textContent: JSON.stringify(boot) }) });
    vi.resetModules();
    return import("./storage");
  }
  (await loadPageAs("first")).writeStored("draft", "unsent");
  expect((await loadPageAs("second")).readStored("draft")).toBeNull();
  expect((await loadPageAs("first")).readStored("draft")).toBe("unsent");
});
