import { Cron } from "croner";
import type { Timing } from "@/lib/automation/schema";
import { AppError, messageOf } from "@/lib/errors";

/** The first occasion after a moment, or null if there is none. A bad expression or time zone is refused. */
export function nextOccasion(timing: Timing, after: number): number | null {
  if (timing.kind === "interval") return after + timing.every_minutes * 60_000;
  if (timing.kind === "once") return Date.parse(timing.at) > after ? Date.parse(timing.at) : null;
  try {
    new Intl.DateTimeFormat("en", { timeZone: timing.timezone });
  } catch {
    throw new AppError("bad_request", `"${timing.timezone}" is not a time zone. Write it like Europe/Paris or UTC.`);
  }
  try {
    return (
      new Cron(timing.expr, { timezone: timing.timezone, mode: "5-part" }).nextRun(new Date(after))?.getTime() ?? null
    );
  } catch (error) {
    throw new AppError("bad_request", `"${timing.expr}" is not a cron expression of five fields. ${messageOf(error)}`);
  }
}
