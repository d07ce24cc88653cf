import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, ClipboardList, Download, RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { trpc } from "@/components/api/client";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { download } from "@/components/ui/download";
import { Input, Select } from "@/components/ui/fields";
import { Menu } from "@/components/ui/menu";
import { SettingsSection } from "@/components/ui/sections";
import { Callout, EmptyState, Loading } from "@/components/ui/states";
import { type AuditFilter, auditKindSchema } from "@/lib/audit";
import { AuditRow, KINDS } from "./audit-row";

export function AuditSettings(): ReactNode {
  const [filter, setFilter] = useState<AuditFilter>({ query: "" });
  /** Where each page after the first starts. */
  const [trail, setTrail] = useState<string[]>([]);
  const { data, error, refetch, isPlaceholderData } = useQuery(
    trpc.audit.page.queryOptions({ ...filter, before: trail.at(-1) }, { placeholderData: keepPreviousData }),
  );
  const narrow = (change: Partial<AuditFilter>): void => {
    setFilter({ ...filter, ...change });
    setTrail([]);
  };
  const exportAs = (format: string) => (): void => {
    const { query, kind } = filter;
    download(appUrl("/api/audit/export", { format, query, ...(kind && { kind }) }));
  };
  const next = isPlaceholderData ? null : data?.next;

  return (
    <SettingsSection
      title={t("Audit log")}
      description={t("Sign-ins, shares, approvals, commands and changes of configuration, newest first.")}
      action={
        <Menu
          align="end"
          items={[
            { heading: t("Every entry that matches") },
            { label: "CSV", run: exportAs("csv") },
            { label: "JSON Lines", run: exportAs("jsonl") },
          ]}
        >
          <Button icon={Download}>{t("Export")}</Button>
        </Menu>
      }
    >
      <div className="grid grid-cols-[1fr_auto_auto] items-center gap-2">
        <Input
          type="search"
          maxLength={200}
          aria-label={t("Search the audit log")}
          placeholder={t("Person, command or address")}
          value={filter.query}
          onChange={(event) => narrow({ query: event.target.value })}
        />
        <Select
          aria-label={t("Kind of entry")}
          value={filter.kind ?? ""}
          onChange={(event) => narrow({ kind: auditKindSchema.safeParse(event.target.value).data })}
        >
          <option value="">{t("Everything")}</option>
          {auditKindSchema.options.map((kind) => (
            <option key={kind} value={kind}>
              {KINDS[kind].title}
            </option>
          ))}
        </Select>
        <IconButton icon={RefreshCw} label={t("Refresh")} onClick={() => refetch()} />
      </div>
      {error && <Callout tone="danger">{error.message}</Callout>}
      {!data && !error && <Loading />}
      {data?.entries.length === 0 && (
        <EmptyState
          icon={ClipboardList}
          title={filter.query || filter.kind ? t("No entry matches") : t("Nothing is recorded yet")}
        />
      )}
      {data && data.entries.length > 0 && (
        <ol aria-label={t("Audit log")} className="divide-y rounded-lg border">
          {data.entries.map((entry) => (
            <AuditRow key={entry.id} entry={entry} workspace={data.workspaces[entry.workspaceId ?? ""]} />
          ))}
        </ol>
      )}
      {(data?.next || trail.length > 0) && (
        <div className="flex items-center justify-between text-muted text-xs">
          <Button
            size="sm"
            icon={ChevronLeft}
            disabled={trail.length === 0}
            onClick={() => setTrail(trail.slice(0, -1))}
          >
            {t("Newer")}
          </Button>
          {t("Page {number}", { number: trail.length + 1 })}
          <Button
            size="sm"
            icon={ChevronRight}
            disabled={!data?.next}
            onClick={() => next && setTrail([...trail, next])}
          >
            {t("Older")}
          </Button>
        </div>
      )}
    </SettingsSection>
  );
}
