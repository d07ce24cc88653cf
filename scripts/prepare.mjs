// Installs and builds whatever is missing or stale. Its arguments name the build steps; none means all.
import { installPackages, installSqlite, npm } from "./install.mjs";

await installPackages();
await Promise.all([
  // A package that is only being packed never opens a database.
  process.env.npm_lifecycle_event !== "prepare" && installSqlite(),
  npm("exec", "--", "tsx", "scripts/build/index.ts", ...process.argv.slice(2)),
]);
