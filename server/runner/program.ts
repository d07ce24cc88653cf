import { Socket } from "node:net";
import { pino } from "pino";
import { serveRunner } from "./remote/serve";

// The runner as a program of its own. A sandbox passes the stream to the server as descriptor 3, and a pod names a port.
const [port] = process.argv.slice(2);
const log = pino({ level: "warn", base: null }, process.stderr);
process.title = "wheelhouse-runner";
process.on("unhandledRejection", (error) => log.error({ err: error }, "Unhandled rejection"));
if (port) await (await import("./kubernetes/serve-pod")).servePod(Number(port), log);
else await serveRunner(new Socket({ fd: 3 }), log);
process.exit(0);
