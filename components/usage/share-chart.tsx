import { type ReactNode, useState } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import type { Share } from "@/server/usage/types";
import { MEASURES, type Measure } from "./measures";

const FIRST_ROWS = 6;

export function ShareChart({
  title,
  shares,
  measure,
}: {
  title: string;
  shares: Share[];
  measure: Measure;
}): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const ranked = shares.toSorted((a, b) => measure.of(b) - measure.of(a));
  const highest = Math.max(...ranked.map(measure.of));
  return (
    <figure aria-label={title} className="min-w-0 flex-1 basis-48 rounded-lg border p-3">
      <figcaption className="mb-2.5 font-medium text-xs">{title}</figcaption>
      <ul className="grid grid-cols-1 gap-2.5">
        {ranked.slice(0, showsAll ? undefined : FIRST_ROWS).map((share) => {
          const value = measure.of(share);
          const isUnpriced = measure === MEASURES.cost && value === 0 && share.unpricedTokens > 0;
          return (
            <li key={share.id}>
              <div className="mb-1 flex justify-between gap-2 text-xs">
                <span className="truncate" title={share.name}>
                  {share.name || t("Guest or former member")}
                </span>
                <span className="shrink-0 text-muted tabular-nums">
                  {isUnpriced ? t("No price") : measure.format(value)}
                </span>
              </div>
              <div className="h-1.5 overflow-hidden rounded-full bg-hover">
                <div
                  className="h-full rounded-full bg-accent"
                  style={{ width: `${value && (100 * value) / highest}%` }}
                />
              </div>
            </li>
          );
        })}
      </ul>
      {!showsAll && ranked.length > FIRST_ROWS && (
        <Button size="sm" variant="ghost" className="mt-2" onClick={() => setShowsAll(true)}>
          {t("Show all {count}", { count: ranked.length })}
        </Button>
      )}
    </figure>
  );
}
