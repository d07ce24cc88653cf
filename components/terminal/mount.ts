import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { can } from "@/components/api/boot";
import { useDark } from "@/components/shell/theme";
import { copyText } from "@/components/ui/clipboard";
import { isMac } from "@/components/ui/keys";
import { MAX_COLS, MAX_ROWS, SCROLLBACK_LINES } from "@/lib/terminal/protocol";
import { Connection } from "./connection";
import { addLinks } from "./links";
import { terminalTheme } from "./palette";
import { useTerminals } from "./store";

export const FONT = { size: 13, family: '"JetBrains Mono Variable", ui-monospace, monospace' };

/** Every viewer parses a program's queries, but only one may answer them. */
function muteQueries(xterm: Terminal, muted: () => boolean): void {
  const { parser } = xterm;
  for (const prefix of [undefined, ">"]) parser.registerCsiHandler({ prefix, final: "c" }, muted);
  for (const prefix of [undefined, "?"]) {
    parser.registerCsiHandler({ prefix, final: "n" }, muted);
    parser.registerCsiHandler({ prefix, intermediates: "$", final: "p" }, muted);
  }
  parser.registerDcsHandler({ intermediates: "$", final: "q" }, muted);
  for (const colour of [4, 10, 11, 12]) parser.registerOscHandler(colour, (data) => data.includes("?") && muted());
}

/** Ctrl+C copies while there is a selection, and Ctrl+V is left to the browser. A Mac has ⌘ for both. */
function passesToProgram(xterm: Terminal, event: KeyboardEvent): boolean {
  if (event.type !== "keydown" || !event.ctrlKey || event.altKey || isMac()) return true;
  const key = event.key.toLowerCase();
  if (key !== "c" || !xterm.hasSelection()) return key !== "v";
  event.preventDefault();
  // xterm answers the copy event. Unlike the clipboard API, this is done before a paste that follows at once.
  if (!document.execCommand("copy")) void copyText(xterm.getSelection());
  xterm.clearSelection();
  return false;
}

/** Draws a server terminal in `host`. Returns the way to take it down, which leaves the terminal running. */
export function mountTerminal(host: HTMLElement, id: string, onConnected: (connected: boolean) => void): () => void {
  const xterm = new Terminal({
    fontFamily: FONT.family,
    fontSize: FONT.size,
    lineHeight: 1.1,
    disableStdin: !can("run"),
    scrollback: SCROLLBACK_LINES,
    minimumContrastRatio: 4.5,
    theme: terminalTheme(useDark.getState()),
    logLevel: "off",
  });
  const fit = new FitAddon();
  xterm.loadAddon(fit);
  xterm.open(host);
  addLinks(xterm, id);
  xterm.attachCustomKeyEventHandler((event) => passesToProgram(xterm, event));

  let connected = false;
  const setConnected = (value: boolean): void => {
    connected = value;
    onConnected(value);
  };
  const connection = new Connection(id, xterm, {
    onScreen() {
      if (!connected) drive();
      setConnected(true);
    },
    onLost: () => setConnected(false),
  });

  /** The size is only asked for. It changes when the server says so, at the same point in the output for everyone. */
  function drive(): void {
    const size = fit.proposeDimensions();
    if (!size?.cols || !host.clientWidth) return;
    connection.send({ type: "resize", cols: Math.min(size.cols, MAX_COLS), rows: Math.min(size.rows, MAX_ROWS) });
  }

  muteQueries(xterm, () => !connection.driver);
  xterm.onData((text) => connection.input(text));
  xterm.onBinary((text) => connection.input(text, "latin1"));
  xterm.onKey(() => connection.driver || drive());
  xterm.textarea?.addEventListener("focus", drive);
  const resizing = new ResizeObserver(drive);
  resizing.observe(host);

  const shown = { hasFocus: () => host.contains(document.activeElement), selection: () => xterm.getSelection() };
  const follow = ({ wantsFocus, screenReader, chosenId, terminals } = useTerminals.getState()): void => {
    xterm.options.screenReaderMode = screenReader;
    const anotherChosen = chosenId !== id && terminals?.some((terminal) => terminal.id === chosenId);
    if (!wantsFocus || anotherChosen) return;
    useTerminals.setState({ wantsFocus: false });
    // A terminal that was slow to appear must not get what is being typed into a dialog, such as quick open.
    if (!document.activeElement?.closest("[role=dialog][data-state=open]")) xterm.focus();
  };
  const subscriptions = [
    useTerminals.subscribe(follow),
    useDark.subscribe((dark) => {
      xterm.options.theme = terminalTheme(dark);
    }),
  ];
  useTerminals.setState({ shown });

  return () => {
    for (const stop of subscriptions) stop();
    resizing.disconnect();
    connection.close();
    useTerminals.setState({ shown: null });
    xterm.dispose();
  };
}
