import { Brain } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Markdown } from "../markdown";
import { Disclosure } from "./disclosure";
import { useExpanded } from "./expanded";

const GLIMPSE_CHARS = 200;

export function Thought({ rowKey, text, live }: { rowKey: string; text: string; live: boolean }): ReactNode {
  const [expanded, toggle] = useExpanded(rowKey);
  const trimmed = text.trim();
  // While it grows, the newest line says most about what the agent is doing.
  const line = trimmed.slice(live ? trimmed.lastIndexOf("\n") + 1 : 0).split("\n", 1)[0] ?? "";
  return (
    <div>
      <Disclosure icon={<Brain aria-hidden />} expanded={expanded} onToggle={toggle}>
        <span className="shrink-0">{live ? t("Thinking") : t("Thought")}</span>
        {!expanded && <span className="truncate text-faint">{line.slice(0, GLIMPSE_CHARS).replaceAll("**", "")}</span>}
      </Disclosure>
      {expanded && (
        <div className="ml-1.5 border-l pb-1 pl-4 text-muted">
          <Markdown text={text} streaming={live} className="text-sm!" />
        </div>
      )}
    </div>
  );
}
