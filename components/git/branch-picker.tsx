import { useQuery } from "@tanstack/react-query";
import { Check, Cloud, GitBranch, Plus } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { type Option, OptionList, optionId, useHighlight } from "@/components/palette/option-list";
import { Dialog } from "@/components/ui/dialog";
import { Input } from "@/components/ui/fields";
import { isComposing } from "@/components/ui/keys";
import { Callout, Loading } from "@/components/ui/states";
import type { Branch } from "@/lib/git/types";

const MAX_SHOWN_BRANCHES = 100;

interface BranchPickerProps {
  purpose: "switch" | "delete";
  /** A string is the name of a branch to create. */
  close(choice: Branch | string | null): void;
}

export function BranchPicker({ purpose, close }: BranchPickerProps): ReactNode {
  const listId = useId();
  const [query, setQuery] = useState("");
  const { data: branches, error } = useQuery(trpc.git.branches.queryOptions({ workspaceId }, { gcTime: 0 }));
  const name = query.trim();
  const options: Option[] = (branches ?? [])
    .filter((branch) => purpose === "switch" || !(branch.remote || branch.current))
    .filter((branch) => branch.name.toLowerCase().includes(name.toLowerCase()))
    .sort((a, b) => Number(b.name === name) - Number(a.name === name))
    .slice(0, MAX_SHOWN_BRANCHES)
    .map((branch) => ({
      key: `${branch.remote}:${branch.name}`,
      content: <BranchLabel branch={branch} />,
      pick: () => close(branch),
    }));
  if (purpose === "switch" && name && branches?.every((branch) => branch.name !== name)) {
    const content = (
      <>
        <Plus className="size-3.5 shrink-0 text-muted" aria-hidden />
        <span className="truncate">{t("Create the branch {name}", { name })}</span>
      </>
    );
    options.push({ key: "new", content, pick: () => close(name) });
  }
  const highlight = useHighlight(query, options.length);
  const label = purpose === "switch" ? t("Find or create a branch") : t("Find a branch");
  return (
    <Dialog title={purpose === "switch" ? t("Switch branch") : t("Delete a branch")} onClose={() => close(null)}>
      <Input
        role="combobox"
        aria-label={label}
        placeholder={label}
        aria-expanded={options.length > 0}
        aria-controls={options.length > 0 ? listId : undefined}
        aria-activedescendant={options.length > 0 ? optionId(listId, highlight.index) : undefined}
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        onKeyDown={(event) => {
          if (isComposing(event) || highlight.onKeyDown(event) || event.key !== "Enter") return;
          event.preventDefault();
          options[highlight.index]?.pick();
        }}
      />
      <div className="mt-2 h-64">
        {error ? (
          <Callout tone="danger">{error.message}</Callout>
        ) : !branches ? (
          <Loading />
        ) : options.length === 0 ? (
          <p className="p-3 text-center text-muted">{t("No branches to show.")}</p>
        ) : (
          <OptionList
            id={listId}
            label={t("Branches")}
            options={options}
            highlight={highlight}
            className="-mx-1 max-h-full"
          />
        )}
      </div>
    </Dialog>
  );
}

function BranchLabel({ branch }: { branch: Branch }): ReactNode {
  const Icon = branch.current ? Check : branch.remote ? Cloud : GitBranch;
  return (
    <>
      <Icon className="size-3.5 shrink-0 text-muted" aria-hidden />
      <span className="truncate">{branch.name}</span>{" "}
      <span className="min-w-0 flex-1 truncate text-muted text-xs">{branch.subject}</span>
    </>
  );
}
