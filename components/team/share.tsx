import { Share2 } from "lucide-react";
import type { ReactNode } from "react";
import { boot } from "@/components/api/boot";
import { t } from "@/components/i18n";
import { IconButton } from "@/components/ui/button";
import { showDialog } from "@/components/ui/dialog";
import { reportError } from "@/components/ui/toast";

export async function shareSession(sessionId: string): Promise<void> {
  const { ShareDialog } = await import("./share-dialog");
  await showDialog<void>((close) => <ShareDialog sessionId={sessionId} onClose={() => close()} />);
}

export function ShareButton({ sessionId }: { sessionId: string }): ReactNode {
  const share = (): void => void shareSession(sessionId).catch(reportError);
  return boot.team && <IconButton needs="run" icon={Share2} label={t("Share")} onClick={share} />;
}
