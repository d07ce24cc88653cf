import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { can, workspaceId } from "@/components/api/boot";
import { api, trpc } from "@/components/api/client";
import { language, t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { confirm, showDialog } from "@/components/ui/dialog";
import { Field, Input, Select, Textarea } from "@/components/ui/fields";
import { textOf } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Callout, Loading } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { type Episode, isSharedGroup } from "@/lib/memory";
import { GraphitiSection } from "./graphiti-section";

const PAGE = 50;
const MAX_SHOWN = 1000;

export function MemorySettings(): ReactNode {
  const [query, setQuery] = useState("");
  const [type, setType] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const { data, error, refetch } = useQuery(
    trpc.memory.search.queryOptions(
      { workspaceId, query, types: type ? [type] : [], limit },
      { placeholderData: keepPreviousData },
    ),
  );

  async function edit(episode?: Episode): Promise<void> {
    await showDialog<void>((close) => <EpisodeDialog episode={episode} types={data?.types ?? []} onClose={close} />);
    await refetch();
  }

  async function remove({ id, content }: Episode): Promise<void> {
    if (
      !(await confirm({
        title: t("Forget this?"),
        description: content.slice(0, 300),
        action: t("Delete"),
        danger: true,
      }))
    )
      return;
    await api.memory.remove.mutate({ workspaceId, id }).catch(reportError);
    await refetch();
  }

  return (
    <>
      <SettingsSection
        title={t("Memory")}
        description={t(
          "What agents and people have noted in this workspace. New sessions get the preferences, and whatever fits their first message.",
        )}
        action={
          can("edit") && (
            <Button size="sm" icon={Plus} onClick={() => edit()}>
              {t("Add memory")}
            </Button>
          )
        }
      >
        <div className="grid grid-cols-[1fr_11rem] gap-2">
          <Input
            type="search"
            aria-label={t("Search memory")}
            placeholder={t("Search memory")}
            value={query}
            onChange={(event) => setQuery(event.target.value)}
          />
          <Select aria-label={t("Type")} value={type} onChange={(event) => setType(event.target.value)}>
            <option value="">{t("Every type")}</option>
            {data?.types.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </div>
        {error ? (
          <Callout tone="danger">{error.message}</Callout>
        ) : !data ? (
          <Loading />
        ) : data.episodes.length === 0 ? (
          <p className="rounded-lg border border-dashed px-4 py-5 text-center text-muted text-xs">
            {query || type
              ? t("Nothing matches.")
              : t("Nothing yet. Ask an agent to remember something, or add it here.")}
          </p>
        ) : (
          <ul aria-label={t("Memory")} className="divide-y rounded-lg border">
            {data.episodes.map((episode) => (
              <li key={episode.id} className="flex items-start gap-0.5 py-2.5 pr-2 pl-3">
                <div className="mr-2 grid min-w-0 flex-1 gap-1">
                  <p className="wrap-anywhere line-clamp-4 whitespace-pre-wrap">{episode.content}</p>
                  <p className="flex flex-wrap items-center gap-1.5 text-faint text-xs">
                    <Badge>{episode.type}</Badge>
                    {episode.group_id !== "default" && <Badge tone="accent">{episode.group_id}</Badge>}
                    {[new Date(episode.createdAt).toLocaleDateString(language()), episode.source]
                      .filter(Boolean)
                      .join(" · ")}
                  </p>
                </div>
                {can(isSharedGroup(episode.group_id) ? "admin" : "edit") && (
                  <>
                    <IconButton icon={Pencil} label={t("Edit")} onClick={() => edit(episode)} />
                    <IconButton icon={Trash2} label={t("Delete")} onClick={() => remove(episode)} />
                  </>
                )}
              </li>
            ))}
          </ul>
        )}
        {data?.episodes.length === limit && limit < MAX_SHOWN && (
          <Button onClick={() => setLimit(limit + PAGE)}>{t("Show more")}</Button>
        )}
      </SettingsSection>
      {can("admin") && <GraphitiSection onChange={refetch} />}
    </>
  );
}

function EpisodeDialog({
  episode,
  types,
  onClose,
}: {
  episode?: Episode;
  types: string[];
  onClose(): void;
}): ReactNode {
  function save(form: FormData): Promise<void> {
    const fields = {
      content: textOf(form, "content"),
      type: textOf(form, "type"),
      group_id: textOf(form, "group") || undefined,
      source: episode?.source,
    };
    return api.memory.save.mutate({ workspaceId, id: episode?.id, fields });
  }
  return (
    <FormDialog title={episode ? t("Edit memory") : t("Add memory")} onSave={save} onClose={onClose}>
      <Field label={t("What to remember")}>
        <Textarea name="content" required rows={5} defaultValue={episode?.content} />
      </Field>
      <Field label={t("Type")}>
        <Select name="type" defaultValue={episode?.type ?? "team_convention"}>
          {types.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <Field label={t("Group")} hint={t("The group shared, and those under shared/, are seen from every workspace.")}>
        <Input name="group" placeholder="default" defaultValue={episode?.group_id} />
      </Field>
    </FormDialog>
  );
}
