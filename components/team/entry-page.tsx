import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { boot } from "@/components/api/boot";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/fields";
import type { Entry } from "@/lib/team";
import { EntryForm } from "./entry-form";
import { NameField, NewPasswordField } from "./fields";

const queryClient = new QueryClient({ defaultOptions: { mutations: { networkMode: "always" } } });
const query = new URLSearchParams(location.search);

/** What a team's server shows in place of the IDE. It opens no socket. */
export function EntryPage(): ReactNode {
  return (
    <QueryClientProvider client={queryClient}>
      <main className="grid h-full place-items-center overflow-y-auto bg-panel p-4">
        <div className="grid w-full max-w-sm grid-cols-1 gap-4 rounded-2xl border bg-canvas p-7 shadow-popup">
          {/* biome-ignore lint/performance/noImgElement: a static export has no image optimiser */}
          <img src={appUrl("/icon.svg")} alt="" className="size-9" />
          {boot.team?.entry && <Content entry={boot.team.entry} />}
        </div>
      </main>
    </QueryClientProvider>
  );
}

function Content({ entry }: { entry: Entry }): ReactNode {
  switch (entry.page) {
    case "sign-in":
      return (
        <>
          <Heading title={t("Sign in to Wheelhouse")}>
            {t("No account, or a forgotten password? Ask an admin for a link.")}
          </Heading>
          <EntryForm path="/sign-in" action={t("Sign in")} provider={entry.provider}>
            <EmailField autoFocus />
            <Field label={t("Password")}>
              <Input name="password" type="password" autoComplete="current-password" required />
            </Field>
          </EntryForm>
        </>
      );
    case "first-admin":
      return (
        <>
          <Heading title={t("Set up your team")}>
            {t("Create the first account. It is an admin, and can invite everyone else.")}
          </Heading>
          <EntryForm path="/sign-in/first-admin" action={t("Create account")}>
            {entry.hasToken ? (
              <input type="hidden" name="token" value={query.get("token") ?? ""} />
            ) : (
              <Field label={t("Token")} hint={t("It is in the link that the server printed when it started.")}>
                <Input name="token" type="password" required />
              </Field>
            )}
            <NameField autoFocus />
            <EmailField />
            <NewPasswordField label={t("Password")} />
          </EntryForm>
        </>
      );
    case "invitation":
      return (
        <>
          <Heading title={entry.isReset ? t("Choose a new password") : t("Join the team")}>
            {entry.isReset ? t("Your other browsers will be signed out.") : t("You have been invited to Wheelhouse.")}
          </Heading>
          <EntryForm
            path="/sign-in/invitation"
            action={entry.isReset ? t("Set password") : t("Create account")}
            provider={entry.isReset ? null : entry.provider}
          >
            <input type="hidden" name="token" value={query.get("invitation") ?? ""} />
            <EmailField value={entry.email} readOnly />
            {!entry.isReset && <NameField autoFocus />}
            <NewPasswordField label={t("Password")} />
          </EntryForm>
        </>
      );
    case "dead-link":
      return (
        <>
          <Heading title={t("This link no longer works")}>
            {t("It has expired, been used or been revoked. Ask whoever sent it for a new one.")}
          </Heading>
          <Button onClick={goHome}>{t("Go to Wheelhouse")}</Button>
        </>
      );
    case "no-workspace":
      return (
        <>
          <Heading
            title={entry.hasOthers ? t("You are not a member of this workspace") : t("You have no workspace yet")}
          >
            {t("You are signed in as {email}. Ask a workspace's owner or an admin ({admins}) to add you.", {
              email: entry.email,
              admins: entry.admins.join(", "),
            })}
          </Heading>
          <form method="post" action={appUrl("/sign-out")} className="grid gap-2">
            <Button variant="primary" onClick={entry.hasOthers ? goHome : () => location.reload()}>
              {entry.hasOthers ? t("Open my workspace") : t("Check again")}
            </Button>
            <Button type="submit">{t("Sign out")}</Button>
          </form>
        </>
      );
  }
}

function goHome(): void {
  location.assign(document.baseURI);
}

function Heading({ title, children }: { title: string; children: string }): ReactNode {
  return (
    <div>
      <h1 className="font-semibold text-lg tracking-tight">{title}</h1>
      <p className="wrap-anywhere mt-1 text-muted leading-relaxed">{children}</p>
    </div>
  );
}

function EmailField(props: { autoFocus?: boolean; value?: string; readOnly?: boolean }): ReactNode {
  return (
    <Field label={t("Email")}>
      <Input name="email" type="email" autoComplete="username" required className="read-only:bg-panel" {...props} />
    </Field>
  );
}
