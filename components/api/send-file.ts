import { t } from "@/components/i18n";

interface Sending {
  method: "POST" | "PUT";
  signal: AbortSignal;
  onProgress(sentBytes: number): void;
}

/** Resolves to the JSON that the server answers with. XMLHttpRequest, because `fetch` cannot report an upload's progress. */
export function sendFile<Answer>(url: string, file: File, { method, signal, onProgress }: Sending): Promise<Answer> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    const abort = (): void => request.abort();
    request.open(method, url);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => onProgress(loaded);
    request.onloadend = () => {
      const { status, response } = request;
      signal.removeEventListener("abort", abort);
      if (status === 201 || status === 204) resolve(response);
      else if (status === 0) reject(new Error(t("The file could not be read, or the connection was lost.")));
      else reject(new Error(response?.message ?? t("The server answered with status {status}.", { status })));
    };
    signal.addEventListener("abort", abort);
    request.send(file);
  });
}
