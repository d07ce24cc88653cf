import { toast } from "sonner";
import { messageOf } from "@/lib/errors";

export { toast };

/** Shows a failure that has no place of its own on the screen. Use it as `.catch(reportError)`. */
export function reportError(error: unknown): void {
  toast.error(messageOf(error));
}
