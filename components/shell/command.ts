import type { Right } from "@/lib/team";

/** An action that the palette lists and a shortcut can run. */
export interface Command {
  id: string;
  /** Already translated. */
  title: string;
  /** tinykeys bindings of one press each, such as `$mod+Shift+KeyF`. The first is the one shown. They work wherever the focus is. */
  keys?: string | string[];
  /** While this is false, the command is not listed and its keys go to whatever has the focus. */
  when?(): boolean;
  /** It is left out for someone without this right. */
  needs?: Right;
  run(): unknown;
}
