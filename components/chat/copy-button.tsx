import { Check, Copy } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { copyText } from "@/components/ui/clipboard";

const CONFIRMATION_MS = 1500;

export function CopyButton({ label, text }: { label: string; text(): string }): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  return (
    <IconButton
      size="sm"
      icon={copied ? Check : Copy}
      label={copied ? t("Copied") : label}
      onClick={async () => setCopied(await copyText(text()))}
    />
  );
}
