import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { trpc } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { SettingsSection } from "@/components/ui/sections";
import { Badge, Unanswered } from "@/components/ui/states";
import { reportError } from "@/components/ui/toast";
import { refreshPolicy } from "./queries";

export function StacksSection(): ReactNode {
  const { data: stacks, error } = useQuery(trpc.policy.stacks.queryOptions({ workspaceId }));
  const approve = useMutation(
    trpc.policy.approveStack.mutationOptions({ onSuccess: refreshPolicy, onError: reportError }),
  );
  return (
    <SettingsSection
      title={t("Detected stack")}
      description={t(
        "Allow a stack, and its commands run without asking in Accept edits mode. They run this project's own code.",
      )}
    >
      {!stacks && <Unanswered error={error} />}
      {stacks?.length === 0 && (
        <p className="rounded-lg border border-dashed px-3 py-3 text-center text-muted text-xs">
          {t("No known language or package manager was found.")}
        </p>
      )}
      {stacks && stacks.length > 0 && (
        <ul className="divide-y rounded-lg border">
          {stacks.map(({ name, evidence, commands, approved }) => (
            <li key={name} aria-label={name} className="flex items-start gap-3 px-3 py-2.5">
              <div className="mr-auto grid min-w-0 gap-1">
                <div className="flex flex-wrap items-baseline gap-x-2">
                  <span className="font-medium">{name}</span>
                  <span className="wrap-anywhere text-muted text-xs">{evidence.join(", ")}</span>
                  {approved && <Badge tone="success">{t("Allowed")}</Badge>}
                </div>
                {commands.length > 0 && <p className="font-mono text-muted text-xs">{commands.join(" ")}</p>}
              </div>
              {commands.length > 0 && (
                <Button
                  size="sm"
                  variant={approved ? "ghost" : "secondary"}
                  onClick={() => approve.mutate({ workspaceId, name, approved: !approved })}
                >
                  {approved ? t("Stop allowing") : t("Allow")}
                </Button>
              )}
            </li>
          ))}
        </ul>
      )}
    </SettingsSection>
  );
}
