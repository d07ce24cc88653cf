import { AppWindow } from "lucide-react";
import { create } from "zustand";
import { workspaceId } from "@/components/api/boot";
import { openView } from "@/components/editor/open";
import { t } from "@/components/i18n";
import { lazyComponent } from "@/components/ui/lazy";
import { formatLocalAddress, type LocalAddress, parseLocalAddress } from "@/lib/local-address";

const STORAGE_KEY = `preview:${workspaceId}`;

/** A new object, even for the same address, loads the page again. */
export const usePreviewAddress = create<LocalAddress | null>(() =>
  parseLocalAddress(localStorage.getItem(STORAGE_KEY) ?? ""),
);
usePreviewAddress.subscribe((address) => localStorage.setItem(STORAGE_KEY, address ? formatLocalAddress(address) : ""));

const PreviewView = lazyComponent(async () => (await import("./preview-view")).PreviewView);

/** Without an address it shows the last one, or the servers to choose from. */
export function openPreview(address?: LocalAddress): void {
  if (address) usePreviewAddress.setState(address, true);
  openView({ id: "preview", title: t("App Preview"), icon: AppWindow, component: PreviewView });
}
