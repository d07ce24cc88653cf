import { useMutation } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { nanoid } from "nanoid";
import { type ReactNode, useState } from "react";
import { useBackends } from "@/components/api/backends";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { AttachmentChip } from "@/components/composer/attachment-chip";
import { draftConfig } from "@/components/composer/config";
import { draftKey, getDraft, updateDraft } from "@/components/composer/draft";
import { MODES, ModeSelect } from "@/components/composer/modes";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog, showDialog } from "@/components/ui/dialog";
import { Field, Select, Textarea } from "@/components/ui/fields";
import { Callout } from "@/components/ui/states";
import { attachmentKey } from "@/lib/attachments";
import type { Mode, SessionConfig } from "@/lib/session/inputs";
import { MAX_COMPARED, MIN_COMPARED } from "@/lib/session/sub-agents";
import { showComparison } from "./actions";

type Entrant = Pick<SessionConfig, "backend" | "model"> & { key: string };

export async function askForComparison(): Promise<void> {
  const comparisonId = await showDialog<string | null>((close) => <StartDialog close={close} />);
  if (comparisonId) await showComparison(comparisonId);
}

/** An agent that is ready and not yet chosen, if there is one. */
function nextEntrant(chosen: Entrant[]): Entrant {
  const { backend, model } = draftConfig();
  const other = useBackends
    .getState()
    ?.backends.find(({ id, state }) => state === "ready" && !chosen.some((entrant) => entrant.backend === id));
  return chosen.length > 0 && other
    ? { key: nanoid(), backend: other.id, model: null }
    : { key: nanoid(), backend, model };
}

function StartDialog({ close }: { close(comparisonId: string | null): void }): ReactNode {
  const [draft] = useState(() => ({ key: draftKey(), ...getDraft() }));
  const [text, setText] = useState(draft.text);
  const [mode, setMode] = useState<Mode>("accept_edits");
  const [entrants, setEntrants] = useState(() => {
    const first = nextEntrant([]);
    return [first, nextEntrant([first])];
  });
  const start = useMutation(
    trpc.subSessions.compare.mutationOptions({
      onSuccess(comparisonId) {
        if (text === draft.text) updateDraft(draft.key, { text: "", attachments: [] });
        close(comparisonId);
      },
    }),
  );
  function send(): void {
    const configs = entrants.map(({ backend, model }) => ({ backend, model, mode }));
    start.mutate({ workspaceId, message: { text, attachments: draft.attachments }, configs });
  }
  return (
    <Dialog
      title={t("Send one prompt to several agents")}
      description={t("Each works in its own copy of the workspace. You compare the results and keep one.")}
      size="md"
      onClose={() => close(null)}
      footer={
        <>
          <Button onClick={() => close(null)}>{t("Cancel")}</Button>
          <Button variant="primary" busy={start.isPending} disabled={!text.trim()} onClick={send}>
            {t("Send to {count} agents", { count: entrants.length })}
          </Button>
        </>
      }
    >
      <div className="grid grid-cols-1 gap-3">
        <Field label={t("Prompt")}>
          <Textarea rows={4} value={text} onChange={({ target }) => setText(target.value)} />
        </Field>
        <div className="flex flex-wrap gap-1 empty:hidden">
          {draft.attachments.map((attachment) => (
            <AttachmentChip key={attachmentKey(attachment)} attachment={attachment} />
          ))}
        </div>
        <fieldset className="grid min-w-0 grid-cols-1 gap-1.5">
          <legend className="mb-1 font-medium text-xs">{t("Agents")}</legend>
          {entrants.map((entrant, at) => (
            <div key={entrant.key} className="flex items-center gap-1.5">
              <EntrantFields
                entrant={entrant}
                number={at + 1}
                onChange={(next) => setEntrants(entrants.with(at, next))}
              />
              <IconButton
                icon={X}
                label={t("Remove agent {number}", { number: at + 1 })}
                disabled={entrants.length <= MIN_COMPARED}
                onClick={() => setEntrants(entrants.toSpliced(at, 1))}
              />
            </div>
          ))}
          <Button
            size="sm"
            variant="ghost"
            icon={Plus}
            className="justify-self-start"
            disabled={entrants.length >= MAX_COMPARED}
            onClick={() => setEntrants([...entrants, nextEntrant(entrants)])}
          >
            {t("Add another agent")}
          </Button>
        </fieldset>
        <Field label={t("Mode")} hint={MODES[mode].description}>
          <ModeSelect value={mode} onChange={setMode} />
        </Field>
        {start.error && <Callout tone="danger">{start.error.message}</Callout>}
      </div>
    </Dialog>
  );
}

function EntrantFields({
  entrant,
  number,
  onChange,
}: {
  entrant: Entrant;
  number: number;
  onChange(entrant: Entrant): void;
}): ReactNode {
  const backends = useBackends()?.backends ?? [];
  const models = backends.find(({ id }) => id === entrant.backend)?.models ?? [];
  return (
    <>
      <Select
        aria-label={t("Agent {number}", { number })}
        value={entrant.backend}
        onChange={({ target }) => onChange({ ...entrant, backend: target.value, model: null })}
      >
        {backends.map(({ id, name, state }) => (
          <option key={id} value={id} disabled={state !== "ready"}>
            {name}
          </option>
        ))}
      </Select>
      <Select
        aria-label={t("Model of agent {number}", { number })}
        value={entrant.model ?? ""}
        onChange={({ target }) => onChange({ ...entrant, model: target.value || null })}
      >
        <option value="">{t("Default model")}</option>
        {entrant.model && !models.some(({ id }) => id === entrant.model) && <option>{entrant.model}</option>}
        {models.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
    </>
  );
}
