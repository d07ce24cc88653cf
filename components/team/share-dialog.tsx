import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "lucide-react";
import { type ReactNode, useState } from "react";
import { trpc } from "@/components/api/client";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Field } from "@/components/ui/fields";
import { formatMoment } from "@/components/ui/format";
import { Callout, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { SHARE_KINDS, SHARE_PARAMETER, type ShareKind } from "@/lib/team";
import { CopyField, DaysSelect } from "./fields";
import { Rows } from "./parts";

const KINDS: Record<ShareKind, { title: string; description: string }> = {
  watch: {
    title: t("Watch"),
    description: t(
      "Anyone with the link reads this conversation, with the output and diffs in it. No files, terminals or other sessions.",
    ),
  },
  talk: {
    title: t("Take part"),
    description: t(
      "Anyone with the link and an account also sends messages and approves actions. That means running code in this workspace.",
    ),
  },
};

export function ShareDialog({ sessionId, onClose }: { sessionId: string; onClose(): void }): ReactNode {
  const [kind, setKind] = useState<ShareKind>("watch");
  const [days, setDays] = useState(7);
  const links = useQuery(trpc.shares.list.queryOptions({ sessionId }));
  const afterwards = { onSuccess: () => links.refetch(), onError: reportError };
  const create = useMutation(trpc.shares.create.mutationOptions(afterwards));
  const revoke = useMutation(trpc.shares.revoke.mutationOptions(afterwards));
  return (
    <Dialog title={t("Share this session")} size="md" onClose={onClose}>
      <div className="grid grid-cols-1 gap-3">
        <fieldset aria-label={t("What the link allows")} className="grid gap-2 sm:grid-cols-2">
          {SHARE_KINDS.map((choice) => (
            <label
              key={choice}
              className="flex cursor-pointer gap-2 rounded-lg border p-3 has-checked:border-accent has-checked:bg-accent-soft"
            >
              <input
                type="radio"
                name="kind"
                checked={choice === kind}
                onChange={() => setKind(choice)}
                className="mt-0.5 size-3.5 shrink-0 accent-accent"
              />
              <span>
                <span className="block font-medium">{KINDS[choice].title}</span>
                <span className="block text-muted text-xs leading-relaxed">{KINDS[choice].description}</span>
              </span>
            </label>
          ))}
        </fieldset>
        {kind === "talk" && (
          <Callout tone="warning">
            {t("Through the agent they can read and change every file here. Share it only with people you trust.")}
          </Callout>
        )}
        <div className="flex items-end justify-between gap-2">
          <Field label={t("Expires")}>
            <DaysSelect
              days={[1 / 24, 1, 7, 30]}
              value={days}
              onChange={({ target }) => setDays(Number(target.value))}
            />
          </Field>
          <Button
            variant="primary"
            icon={Link}
            busy={create.isPending}
            onClick={() => create.mutate({ sessionId, kind, days })}
          >
            {t("Create link")}
          </Button>
        </div>
        {!links.data && <Unanswered error={links.error} />}
        {Boolean(links.data?.length) && (
          <Rows label={t("Links")}>
            {links.data?.toReversed().map((link) => (
              <li key={link.id} className="grid grid-cols-1 gap-2 p-3">
                <div className="flex items-center gap-2">
                  <p className="wrap-anywhere min-w-0 flex-1 text-muted text-xs">
                    <span className="font-medium text-fg text-sm">{KINDS[link.kind].title}</span> · {link.createdBy} ·{" "}
                    {t("Expires {when}", { when: formatMoment(link.expiresAt) })}
                  </p>
                  <Button size="sm" variant="ghost" onClick={() => revoke.mutate({ sessionId, id: link.id })}>
                    {t("Revoke")}
                  </Button>
                </div>
                <CopyField
                  label={t("Share link")}
                  text={appUrl(`/s/${sessionId}`, { [SHARE_PARAMETER]: link.token })}
                />
              </li>
            ))}
          </Rows>
        )}
      </div>
    </Dialog>
  );
}
