import type { Command } from "@/components/shell/command";

export const workspacesCommands: Command[] = [];
