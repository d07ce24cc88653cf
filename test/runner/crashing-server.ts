import pino from "pino";
import { createRunner } from "@/server/runner";
import { FAMILY, readPids } from "./pids";

// Starts processes through a runner, prints their pids, and waits to be killed.
const [root, stateDir] = process.argv.slice(2);
const runner = createRunner({ root, stateDir, env: process.env, packageRoot: root, log: pino({ enabled: false }) });
const pids = await readPids((await runner.spawn({ command: "node", args: ["-e", FAMILY] })).stdout);
const pty = await runner.pty({ cols: 80, rows: 24 });
let shown = "";
pty.onData((data) => {
  shown += data;
  const started = /pids (\d+) (\d+)\r/.exec(shown);
  if (started) console.log(JSON.stringify([...pids, Number(started[1]), Number(started[2])]));
});
pty.write("sleep 600 & echo pids $$ $!\r");
