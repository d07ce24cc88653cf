import { useQuery } from "@tanstack/react-query";
import { AppWindow, CircleAlert, ExternalLink, RotateCw, Server } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { workspaceId } from "@/components/api/boot";
import { api, trpc, useOnline } from "@/components/api/client";
import { t } from "@/components/i18n";
import { Button, IconButton } from "@/components/ui/button";
import { Input } from "@/components/ui/fields";
import { isComposing } from "@/components/ui/keys";
import { EmptyState, Loading, Unanswered } from "@/components/ui/states";
import { reportError, toast } from "@/components/ui/toast";
import { messageOf } from "@/lib/errors";
import { formatLocalAddress, type LocalAddress, parseLocalAddress } from "@/lib/local-address";
import { usePreviewAddress } from "./open";

const PORTS_REFRESH_MS = 2000;
/** Everything that a page usually may do, except navigating the IDE's own tab. */
const SANDBOX =
  "allow-scripts allow-same-origin allow-forms allow-modals allow-downloads allow-popups allow-popups-to-escape-sandbox allow-pointer-lock";

const go = (address: LocalAddress | null): void => usePreviewAddress.setState(address && { ...address }, true);

function invitation(address: LocalAddress): Promise<string> {
  return api.previews.open.mutate({ workspaceId, ...address, ideOrigin: location.origin });
}

async function openInTab(address: LocalAddress): Promise<void> {
  // Opened before the wait, or the browser takes it for a pop-up.
  const tab = window.open();
  if (!tab) return;
  tab.opener = null;
  try {
    tab.location.href = await invitation(address);
  } catch (error) {
    tab.close();
    reportError(error);
  }
}

export function PreviewView(): ReactNode {
  const address = usePreviewAddress();
  const shown = address ? formatLocalAddress(address) : "";
  return (
    <div className="flex h-full flex-col">
      <div className="flex shrink-0 items-center gap-1 border-b p-1.5">
        <IconButton icon={RotateCw} label={t("Reload")} disabled={!address} onClick={() => go(address)} />
        <Input
          key={shown}
          aria-label={t("Preview address")}
          placeholder={t("A port or address, such as 3000")}
          defaultValue={shown}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || isComposing(event)) return;
            const typed = parseLocalAddress(event.currentTarget.value);
            if (typed) go(typed);
            else toast.error(t("Enter a port, or an http://localhost address."));
          }}
        />
        <IconButton icon={Server} label={t("Show Running Servers")} disabled={!address} onClick={() => go(null)} />
        <IconButton
          icon={ExternalLink}
          label={t("Open in Browser Tab")}
          disabled={!address}
          onClick={() => address && openInTab(address)}
        />
      </div>
      <div className="min-h-0 flex-1">{address ? <Frame address={address} /> : <Servers />}</div>
    </div>
  );
}

function Frame({ address }: { address: LocalAddress }): ReactNode {
  const [state, setState] = useState<{ url?: string; problem?: string }>({});
  const online = useOnline();
  // A restarted server has forgotten the preview, so it is opened again after each loss of contact.
  useEffect(() => {
    if (!online) return;
    let current = true;
    invitation(address).then(
      (url) => current && setState({ url }),
      (error) => current && setState({ problem: messageOf(error) }),
    );
    return () => {
      current = false;
    };
  }, [address, online]);

  if (state.problem)
    return <EmptyState icon={CircleAlert} title={t("The preview could not open")} description={state.problem} />;
  if (!state.url) return <Loading />;
  return (
    <iframe
      key={state.url}
      title={t("App Preview")}
      src={state.url}
      sandbox={SANDBOX}
      referrerPolicy="no-referrer"
      className="size-full bg-white scheme-light"
    />
  );
}

function Servers(): ReactNode {
  const { data: servers, error } = useQuery(
    trpc.previews.ports.queryOptions({ workspaceId }, { refetchInterval: PORTS_REFRESH_MS }),
  );
  if (!servers) return <Unanswered error={error} />;
  return (
    <EmptyState
      icon={AppWindow}
      title={servers.length ? t("Choose a server to preview") : t("No server is running in this workspace")}
      description={t("Servers that you start in a terminal appear here. You can also type a port above.")}
    >
      {servers.map(({ port, program }) => (
        <Button key={port} icon={Server} onClick={() => go({ port, path: "/" })}>
          localhost:{port} <span className="max-w-40 truncate font-normal text-muted">{program}</span>
        </Button>
      ))}
    </EmptyState>
  );
}
