import { main } from "@/server/main";
import { root } from "./build/step";

process.env.NEXT_TELEMETRY_DISABLED = "1";
process.chdir(process.env.INIT_CWD ?? root);
await main(process.argv.slice(2), { packageRoot: root, dev: true });
