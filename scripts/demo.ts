// Runs the built server on a temporary copy of the sample project, with a scripted model. Arguments go to the server.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MODEL, serveScript } from "./demo/model";

const root = join(import.meta.dirname, "..");
const scratch = mkdtempSync(join(tmpdir(), "wheelhouse-demo-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

const folder = join(scratch, "corner-shop");
cpSync(join(root, "examples/demo-project"), folder, { recursive: true });
const identity = ["user.name=Demo", "user.email=demo@example.test", "commit.gpgsign=false"].flatMap((pair) => [
  "-c",
  pair,
]);
for (const args of [["init"], ["add", "-A"], [...identity, "commit", "--no-verify", "-m", "Add the cart"]]) {
  spawnSync("git", args, { cwd: folder, stdio: "ignore" });
}

console.log(`This demo uses a SCRIPTED model: its replies are written in advance, and no key is needed.
Everything else is the real product, on a temporary copy that is deleted when you press Ctrl-C.
In the chat, send: Fix the failing test
`);

const args = [folder, "--data-dir", join(scratch, "data"), "--port", "0", ...process.argv.slice(2)];
const server = spawn(process.execPath, [join(root, "dist/server/cli.js"), ...args], {
  stdio: "inherit",
  env: {
    ...process.env,
    CUSTOM_API_BASE_URL: await serveScript(),
    CUSTOM_API_KEY: undefined,
    CUSTOM_API_FORMAT: undefined,
    WHEELHOUSE_MODEL: `custom:${MODEL}`,
    WHEELHOUSE_SMALL_MODEL: undefined,
  },
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => server.kill(signal));
const [code] = await once(server, "exit");
process.exit(code ?? 1);
