import { defineConfig } from "@playwright/test";
import { chromiumPath } from "./test/support/chromium";

export default defineConfig({
  testDir: "e2e",
  workers: 2,
  timeout: 150_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    actionTimeout: 30_000,
    navigationTimeout: 30_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromiumPath(),
      // `ide.test` stands for a plain-HTTP address on a LAN, which is not a secure context.
      args: ["--host-resolver-rules=MAP ide.test 127.0.0.1, MAP *.ide.test 127.0.0.1", "--no-proxy-server"],
    },
  },
});
