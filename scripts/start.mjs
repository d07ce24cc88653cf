// npm runs scripts in the checkout, but a relative folder is meant from where the command was typed.
process.chdir(process.env.INIT_CWD ?? ".");
await import("../dist/server/cli.js");
