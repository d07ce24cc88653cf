#!/usr/bin/env node
import { join } from "node:path";
import { main } from "./main";

// This file runs as dist/server/cli.js.
await main(process.argv.slice(2), { packageRoot: join(import.meta.dirname, "../.."), dev: false });
