import { expect, test } from "./fixtures";

test("a call that fails shows its reason, and is not taken for an empty answer", async ({ page, ide }) => {
  let broken = "nothing";
  await page.routeWebSocket(/\/trpc/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((frame) => server.send(String(frame).replaceAll(`"path":"${broken}"`, `"path":"${broken}.gone"`)));
  });
  const reason = () => page.getByRole("alert").filter({ hasText: `${broken}.gone` });
  await ide.start({ files: { "picture.png": "" } });

  broken = "documents.stat";
  await page.getByRole("treeitem", { name: "picture.png" }).dblclick();
  await expect(reason()).toBeVisible();

  broken = "files.folder";
  await page.locator("[aria-haspopup=menu]", { hasText: "picture.png" }).click();
  await expect(reason()).toBeVisible();
  await page.keyboard.press("Escape");

  broken = "previews.ports";
  await page.keyboard.press("ControlOrMeta+p");
  await page.getByRole("combobox", { name: "File name" }).fill(">Open App Preview");
  await page.getByRole("option", { name: "Open App Preview" }).click();
  await expect(reason()).toBeVisible();
  await expect(page.getByText("No server is running")).toBeHidden();
});
