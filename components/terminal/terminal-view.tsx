import "@xterm/xterm/css/xterm.css";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { t } from "@/components/i18n";
import { Spinner } from "@/components/ui/states";
import type { TerminalInfo } from "@/lib/terminal/protocol";
import { FONT, mountTerminal } from "./mount";

export function TerminalView({ terminal: { id, exit } }: { terminal: TerminalInfo }): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const [connected, setConnected] = useState(true);

  useEffect(() => {
    let unmount: (() => void) | undefined;
    let wanted = true;
    // xterm measures its cells once, so the font must be there first.
    void Promise.allSettled([document.fonts.load(`${FONT.size}px ${FONT.family}`)]).then(() => {
      if (wanted && host.current) unmount = mountTerminal(host.current, id, setConnected);
    });
    return () => {
      wanted = false;
      unmount?.();
    };
  }, [id]);

  return (
    <div className="relative flex h-full flex-col">
      <div className="min-h-0 flex-1 pt-1.5 pl-3">
        <div
          ref={host}
          className="h-full overflow-hidden [font-variant-ligatures:none] [&_.slider]:left-1! [&_.slider]:w-1.5! [&_.slider]:rounded-full [&_.xterm-viewport]:bg-transparent! [&_.xterm-viewport]:overflow-hidden!"
        />
      </div>
      {!connected && (
        <p
          role="status"
          className="absolute top-2 right-4 z-10 flex items-center gap-1.5 rounded-md bg-warning-soft px-2 py-1 text-warning text-xs"
        >
          <Spinner />
          {t("Reconnecting. Keys are not being sent.")}
        </p>
      )}
      {exit && (
        <p role="status" className={`border-t px-3 py-1 text-xs ${exit.code === 0 ? "text-muted" : "text-danger"}`}>
          {exit.signal
            ? t("The program was ended by {signal}.", { signal: exit.signal })
            : t("The program exited with code {code}.", { code: exit.code ?? 0 })}
        </p>
      )}
    </div>
  );
}
