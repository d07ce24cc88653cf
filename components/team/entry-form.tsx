import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Form } from "@/components/ui/form";
import { Callout } from "@/components/ui/states";

const OIDC_REFUSALS: Record<string, string> = {
  not_invited: t("That account has not been invited. Ask an admin for an invitation."),
  email_not_verified: t("The provider has not verified that account's email address."),
  account_not_linked: t("The provider has not verified that account's email address."),
};

interface EntryFormProps {
  /** Where the named fields are posted. */
  path: string;
  action: string;
  /** Also offer this OIDC provider. */
  provider?: string | null;
  children: ReactNode;
}

/** Signs the browser in, and goes on to the page that it asked for. */
export function EntryForm({ path, action, provider, children }: EntryFormProps): ReactNode {
  const submit = useMutation({
    mutationFn: (form: FormData) => post(path, Object.fromEntries(form)),
    onSuccess: () => location.replace(destination()),
  });
  const delegate = useMutation({
    mutationFn: () => post("/sign-in/oidc", { next: `/${destination().slice(document.baseURI.length)}` }),
    onSuccess: ({ url = "" }) => location.assign(url),
  });
  const refusal = provider && submit.isIdle && new URLSearchParams(location.search).get("error");
  const problem =
    (submit.error ?? delegate.error)?.message ??
    (refusal &&
      (Object.hasOwn(OIDC_REFUSALS, refusal) ? OIDC_REFUSALS[refusal] : t("Signing in did not finish. Try again.")));
  return (
    <Form className="grid grid-cols-1 gap-3" onSubmit={(form) => submit.mutate(form)}>
      {children}
      {problem && <Callout tone="danger">{problem}</Callout>}
      <Button type="submit" variant="primary" className="mt-1" busy={submit.isPending || submit.isSuccess}>
        {action}
      </Button>
      {provider && (
        <Button busy={delegate.isPending} onClick={() => delegate.mutate()}>
          {t("Continue with {provider}", { provider })}
        </Button>
      )}
    </Form>
  );
}

async function post(path: string, body: object): Promise<{ url?: string }> {
  const response = await fetch(appUrl(path), { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok) throw new Error(answer?.message ?? t("The server cannot be reached. Try again."));
  return answer;
}

/** This address, without what only served to get in. */
function destination(): string {
  const url = new URL(location.pathname + location.search, location.origin);
  for (const name of ["token", "invitation", "error", "error_description"]) url.searchParams.delete(name);
  return url.href;
}
