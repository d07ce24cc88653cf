import type { ReactElement, ReactNode } from "react";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Menu } from "@/components/ui/menu";
import { reportError } from "@/components/ui/toast";
import { ENCODING_IDS, ENCODINGS, type Encoding } from "@/lib/text/encodings";
import { useDocument } from "./state";

export function EncodingMenu({ path, children }: { path: string; children: ReactElement }): ReactNode {
  const status = useDocument(path)?.status;
  async function reopen(encoding: Encoding): Promise<void> {
    await api.documents.setEncoding.mutate({ workspaceId, path, encoding });
    const client = (await import("./documents")).documentAt(path);
    if (client?.state.refusal) client.reopen();
  }
  return (
    <Menu
      items={() => [
        { heading: status?.bom ? t("The byte order mark sets the encoding") : t("Reopen with encoding") },
        ...ENCODING_IDS.filter((id) => !status?.bom || id === status.encoding).map((id) => ({
          label: ENCODINGS[id],
          checked: id === status?.encoding,
          run: () => void reopen(id).catch(reportError),
        })),
      ]}
    >
      {children}
    </Menu>
  );
}
