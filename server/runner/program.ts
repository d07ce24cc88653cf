import { Socket } from "node:net";
import { pino } from "pino";
import { serveRunner } from "./remote/serve";

// The runner as a program of its own. Its launcher passes the stream to the server as descriptor 3.
const log = pino({ level: "warn", base: null }, process.stderr);
process.title = "wheelhouse-runner";
process.on("unhandledRejection", (error) => log.error({ err: error }, "Unhandled rejection"));
await serveRunner(new Socket({ fd: 3 }), log);
process.exit(0);
