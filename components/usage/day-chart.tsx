import clsx from "clsx";
import { type ReactNode, useState } from "react";
import { language, t } from "@/components/i18n";
import { addDays, daysIn } from "@/lib/days";
import type { Period } from "@/lib/usage/inputs";
import type { Share } from "@/server/usage/types";
import type { Measure } from "./measures";

const HEIGHT = 100;
const dayFormat = new Intl.DateTimeFormat(language(), { month: "short", day: "numeric", timeZone: "UTC" });
const nameOf = (day: string): string => dayFormat.format(new Date(day));

/** The next round number, so that the top and the middle of the axis read well. */
function axisTop(highest: number): number {
  const unit = 10 ** Math.floor(Math.log10(highest || 1));
  return unit * ([1, 2, 4, 6, 8].find((step) => step * unit >= highest) ?? 10);
}

export function DayChart({ period, days, measure }: { period: Period; days: Share[]; measure: Measure }): ReactNode {
  const [pointed, setPointed] = useState<string | null>(null);
  const values = new Map(days.map((day) => [day.id, measure.of(day)]));
  const all = Array.from({ length: daysIn(period) }, (_, at) => addDays(period.from, at));
  const top = axisTop(Math.max(...values.values()));
  const describe = (day: string): string => `${nameOf(day)}: ${measure.format(values.get(day) ?? 0)}`;

  return (
    <figure aria-label={t("By day")} className="rounded-lg border p-3">
      <figcaption className="mb-4 flex justify-between text-xs">
        <span className="font-medium">{t("By day")}</span>
        <span className="text-muted tabular-nums">{pointed && describe(pointed)}</span>
      </figcaption>
      <div
        aria-hidden
        className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-2 gap-y-1 text-[11px] text-muted tabular-nums"
      >
        <div className="-my-2 flex flex-col justify-between text-right leading-4">
          {[1, 0.5, 0].map((share) => (
            <span key={share}>{measure.format(top * share)}</span>
          ))}
        </div>
        <svg
          aria-hidden="true"
          viewBox={`0 0 ${all.length} ${HEIGHT}`}
          preserveAspectRatio="none"
          className="h-28 w-full overflow-visible"
          onPointerLeave={() => setPointed(null)}
        >
          {[0, HEIGHT / 2, HEIGHT].map((y) => (
            <line key={y} x2={all.length} y1={y} y2={y} vectorEffect="non-scaling-stroke" className="stroke-line" />
          ))}
          {all.map((day, at) => {
            const value = values.get(day) ?? 0;
            const height = value && Math.max(1, (value / top) * HEIGHT);
            return (
              <g key={day} onPointerEnter={() => setPointed(day)}>
                <rect
                  x={at}
                  width={1}
                  height={HEIGHT}
                  className={clsx(day === pointed ? "fill-hover" : "fill-transparent")}
                />
                <rect x={at + 0.15} y={HEIGHT - height} width={0.7} height={height} className="fill-accent" />
              </g>
            );
          })}
        </svg>
        <div className="col-start-2 flex justify-between">
          <span>{nameOf(period.from)}</span>
          <span>{nameOf(period.to)}</span>
        </div>
      </div>
      <ul className="sr-only">
        {days.map(({ id }) => (
          <li key={id}>{describe(id)}</li>
        ))}
      </ul>
    </figure>
  );
}
