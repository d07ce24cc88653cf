import { skipToken, useQuery } from "@tanstack/react-query";
import { appUrl } from "@/components/api/urls";
import { t } from "@/components/i18n";
import { openSessionId } from "@/components/session/store";
import type { Clipped } from "@/lib/session/types";

export function blobUrl(blob: string): string {
  return appUrl(`/api/sessions/${openSessionId()}/blobs/${blob}`);
}

interface WholeText {
  /** The clipped text, until the whole of it is wanted and has arrived. */
  text: string;
  whole: boolean;
  loading: boolean;
  error: string | undefined;
}

/** Fetches what the log left out, and lets go of it as soon as it is out of sight. */
export function useWholeText({ text, blob }: Clipped, wanted: boolean): WholeText {
  const url = wanted && blob ? blobUrl(blob) : null;
  const { data, isLoading, error } = useQuery({
    queryKey: ["blob", url],
    queryFn: url === null ? skipToken : ({ signal }) => fetchText(url, signal),
    staleTime: "static",
    gcTime: 0,
    retry: false,
  });
  return { text: data ?? text, whole: !blob || data !== undefined, loading: isLoading, error: error?.message };
}

async function fetchText(url: string, signal: AbortSignal): Promise<string> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(t("Could not load the rest (HTTP {status})", { status: response.status }));
  return response.text();
}
