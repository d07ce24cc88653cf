import { CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { useActiveFile } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { openSettings, showPanel } from "@/components/shell/layout";
import { StatusItem } from "@/components/ui/sections";
import { Spinner } from "@/components/ui/states";
import { stateLabel } from "./state-label";
import { needsAttention, serverOf, useLanguages } from "./store";

export function ProblemsStatus(): ReactNode {
  const { error, warning } = useLanguages((state) => state.counts);
  const path = useActiveFile();
  const server = useLanguages((state) => serverOf(path, state));
  const starting = server?.state === "starting";
  return (
    <>
      <StatusItem
        label={t("Errors: {error}, warnings: {warning}", { error, warning })}
        onClick={() => showPanel("problems")}
      >
        <span aria-hidden className="flex items-center gap-1 tabular-nums">
          <CircleX className={error > 0 ? "text-danger" : undefined} />
          {error}
          <TriangleAlert className={warning > 0 ? "ml-1 text-warning" : "ml-1"} />
          {warning}
        </span>
      </StatusItem>
      {server && (starting || needsAttention(server)) && (
        <StatusItem label={server.detail ?? t("Language servers")} onClick={() => openSettings("languages")}>
          {starting && <Spinner />}
          <span className={starting ? undefined : "text-warning"}>
            {server.name}: {stateLabel(server)}
          </span>
        </StatusItem>
      )}
    </>
  );
}
