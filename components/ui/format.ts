import { language, t } from "@/components/i18n";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

/** Making a formatter is slow, so each is made once, on first use. */
function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

const compact = once(() => new Intl.NumberFormat(language(), { notation: "compact" }));
const relative = once(() => new Intl.RelativeTimeFormat(language(), { style: "narrow" }));
const day = once(() => new Intl.DateTimeFormat(language(), { month: "short", day: "numeric" }));
const moment = once(() => new Intl.DateTimeFormat(language(), { dateStyle: "medium", timeStyle: "short" }));

export function formatCount(count: number): string {
  return count < 1000 ? String(count) : compact().format(count);
}

export function formatSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toLocaleString(language(), { maximumFractionDigits: 1 })} ${["B", "KB", "MB", "GB"][power]}`;
}

export function formatCost(usd: number): string {
  if (usd > 0 && usd < 0.001) return "<$0.001";
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(1, Math.round(ms / 1000));
  if (seconds < 60) return t("{seconds}s", { seconds });
  return t("{minutes}m {seconds}s", { minutes: Math.floor(seconds / 60), seconds: seconds % 60 });
}

export function formatAge(at: number, now: number): string {
  const age = now - at;
  if (age < MINUTE) return t("now");
  if (age < HOUR) return relative().format(-Math.floor(age / MINUTE), "minute");
  if (age < DAY) return relative().format(-Math.floor(age / HOUR), "hour");
  return age < 7 * DAY ? relative().format(-Math.floor(age / DAY), "day") : day().format(at);
}

export function formatMoment(at: number): string {
  return moment().format(at);
}
