import { FilePen, ListTodo, type LucideIcon, ShieldQuestion, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "@/components/i18n";
import { Select } from "@/components/ui/fields";
import type { Mode } from "@/lib/session/inputs";

export const MODES: Record<Mode, { label: string; description: string; icon: LucideIcon }> = {
  ask: { label: t("Ask first"), description: t("Asks before edits and commands"), icon: ShieldQuestion },
  accept_edits: { label: t("Accept edits"), description: t("Edits files freely, asks before commands"), icon: FilePen },
  plan: { label: t("Plan only"), description: t("Reads and plans, changes nothing"), icon: ListTodo },
  autonomous: { label: t("Autonomous"), description: t("Works unattended, within the guard's limits"), icon: Zap },
};

export function ModeSelect({ value, onChange }: { value: Mode; onChange(mode: Mode): void }): ReactNode {
  return (
    <Select value={value} onChange={({ target }) => onChange(target.value as Mode)}>
      {Object.entries(MODES).map(([id, { label }]) => (
        <option key={id} value={id}>
          {label}
        </option>
      ))}
    </Select>
  );
}
