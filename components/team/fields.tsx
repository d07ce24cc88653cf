import { Check, Copy } from "lucide-react";
import { type ComponentProps, type ReactNode, useState } from "react";
import { t } from "@/components/i18n";
import { Button } from "@/components/ui/button";
import { copyText } from "@/components/ui/clipboard";
import { Field, Input, Select } from "@/components/ui/fields";
import { MAX_NAME_CHARS, MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS, ROLES, type Role } from "@/lib/team";

export const ROLE_NAMES: Record<Role, string> = { owner: t("Owner"), editor: t("Can edit"), viewer: t("Can view") };

export function NameField(props: ComponentProps<"input">): ReactNode {
  return (
    <Field label={t("Your name")}>
      <Input name="name" autoComplete="name" maxLength={MAX_NAME_CHARS} required {...props} />
    </Field>
  );
}

export function NewPasswordField({ label }: { label: string }): ReactNode {
  return (
    <Field label={label} hint={t("At least {count} characters.", { count: MIN_PASSWORD_CHARS })}>
      <Input
        name="password"
        type="password"
        autoComplete="new-password"
        minLength={MIN_PASSWORD_CHARS}
        maxLength={MAX_PASSWORD_CHARS}
        required
      />
    </Field>
  );
}

/** Its value is a role, or empty for none. */
export function RoleSelect(props: ComponentProps<"select">): ReactNode {
  return (
    <Select {...props}>
      {ROLES.map((role) => (
        <option key={role} value={role}>
          {ROLE_NAMES[role]}
        </option>
      ))}
      <option value="">{t("No access")}</option>
    </Select>
  );
}

export function roleFrom(value: string): Role | null {
  return ROLES.find((role) => role === value) ?? null;
}

export function DaysSelect({ days, children, ...props }: ComponentProps<"select"> & { days: number[] }): ReactNode {
  return (
    <Select name="days" {...props}>
      {days.map((count) => (
        <option key={count} value={count}>
          {count < 1 ? t("In an hour") : count === 1 ? t("In a day") : t("In {count} days", { count })}
        </option>
      ))}
      {children}
    </Select>
  );
}

/** A link or key to take away. */
export function CopyField({ label, text }: { label: string; text: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  return (
    <div className="flex gap-2">
      <Input
        aria-label={label}
        value={text}
        readOnly
        className="font-mono text-xs"
        onFocus={(event) => event.target.select()}
      />
      <Button icon={copied ? Check : Copy} onClick={async () => setCopied(await copyText(text))}>
        {copied ? t("Copied") : t("Copy")}
      </Button>
    </div>
  );
}
