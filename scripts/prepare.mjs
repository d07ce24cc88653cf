// Installs and builds whatever is missing or stale. Its arguments name the build steps; none means all.
import { installPackages, installSqlite, npm } from "./install.mjs";

installPackages();
// A package that is only being packed never opens a database.
if (process.env.npm_lifecycle_event !== "prepare") installSqlite();
npm("exec", "--", "tsx", "scripts/build/index.ts", ...process.argv.slice(2));
