import { conversation, expect, expectAccessible, sendMessage, test } from "./fixtures";

test("a type and a prompt section made in settings shape a session, which shows its configuration", async ({
  page,
  ide,
  model,
}) => {
  const server = await ide.start();
  const dialog = (name) => page.getByRole("dialog", { name });
  await page.getByRole("button", { name: "Settings", exact: true }).click();
  await page.getByRole("tab", { name: "Prompts" }).click();
  await page.getByRole("button", { name: "Edit main" }).click();
  await page.getByRole("button", { name: "New section" }).click();
  await dialog("New section").getByLabel("Name").fill("team");
  await page.keyboard.press("Enter");
  await page.getByLabel("Text of team").pressSequentially("Write tests first.");
  await expect(page.getByRole("region", { name: "Preview" })).toContainText(
    /You are the coding agent.*Write tests first\./s,
  );
  await expectAccessible(page);
  await dialog("Edit main").getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("listitem").filter({ hasText: "Edited" })).toContainText('agent type "main"');

  await page.getByRole("tab", { name: "Agent types" }).click();
  await page.getByRole("button", { name: "New agent type" }).click();
  const form = dialog("New agent type");
  await form.getByLabel("Name").fill("careful");
  await form.getByLabel("Instructions").fill("Never hurry.");
  await form.getByLabel("bash").uncheck();
  await form.getByRole("combobox", { name: "Model", exact: true }).fill("nobody:model");
  await form.getByRole("button", { name: "Save" }).click();
  await expect(form.getByRole("alert")).toContainText('no provider "nobody"');
  await expectAccessible(page);
  await form.getByRole("combobox", { name: "Model", exact: true }).fill("anthropic:careful-model");
  await form.getByRole("button", { name: "Save" }).click();
  await expect(form).toBeHidden();
  await page.keyboard.press("Escape");

  await page.getByRole("button", { name: /^Agent:/ }).click();
  await page.getByRole("menuitemradio", { name: "careful" }).click();
  await sendMessage(page, "hello");
  await expect(conversation(page)).toContainText("Noted.");
  const [request] = model.requests();
  expect(request).toMatchObject({
    model: "careful-model",
    system: expect.stringMatching(/Never hurry\.[\s\S]*Write tests first\./),
  });
  expect(request.tools).toContain("grep");
  expect(request.tools).not.toContain("bash");

  await page.keyboard.press("F1");
  await page.keyboard.insertText("Session configuration");
  await expect(page.getByRole("option").first()).toContainText("Session configuration");
  await page.keyboard.press("Enter");
  await expect(dialog("Session configuration")).toContainText(/careful.*Left outbash.*Never hurry/s);

  await page.goto(`${server.publicUrl}docs`);
  await expect(page.getByText("Send a message. It answers once the message is stored.")).toBeVisible();
});
