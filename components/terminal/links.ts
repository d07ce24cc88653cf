import { WebLinksAddon } from "@xterm/addon-web-links";
import type { IBuffer, IBufferCellPosition, ILink, Terminal } from "@xterm/xterm";
import { workspaceId } from "@/components/api/boot";
import { api } from "@/components/api/client";
import { openFile } from "@/components/editor/open";
import { openPreview } from "@/components/preview/open";
import { parseLocalAddress } from "@/lib/local-address";
import { type FileLink, findFileLinks } from "@/lib/terminal/file-links";

const MAX_WRAPPED_ROWS = 5;

/** "localhost" in a terminal means the server, so such addresses open in the preview. */
function openUrl(_event: MouseEvent, url: string): void {
  const local = parseLocalAddress(url);
  if (local) openPreview(local);
  else window.open(url, "_blank", "noopener,noreferrer");
}

/** The line that a row is part of, and the cell of each of its UTF-16 units. Rows and cells count from 1. */
function readLine(buffer: IBuffer, row: number): { text: string; cells: IBufferCellPosition[] } {
  let first = row;
  while (first > 1 && row - first < MAX_WRAPPED_ROWS && buffer.getLine(first - 1)?.isWrapped) first--;
  let text = "";
  const cells: IBufferCellPosition[] = [];
  for (let y = first; y < row + MAX_WRAPPED_ROWS; y++) {
    const line = buffer.getLine(y - 1);
    if (!line || (y > first && !line.isWrapped)) break;
    for (let x = 1; x <= line.length; x++) {
      const cell = line.getCell(x - 1);
      if (!cell?.getWidth()) continue;
      text += cell.getChars() || " ";
      while (cells.length < text.length) cells.push({ x, y });
    }
  }
  return { text, cells };
}

async function fileLinks(xterm: Terminal, id: string, row: number): Promise<ILink[]> {
  const { text, cells } = readLine(xterm.buffer.active, row);
  const candidates = findFileLinks(text);
  if (candidates.length === 0) return [];
  const paths = await api.terminals.locate.query({ workspaceId, id, paths: candidates.map(({ path }) => path) });
  const taken: FileLink[] = [];
  return candidates.flatMap((link, index) => {
    const [path, start, end] = [paths[index], cells[link.start], cells[link.end - 1]];
    if (!path || !start || !end || taken.some((other) => other.start < link.end && link.start < other.end)) return [];
    taken.push(link);
    const activate = (): void => {
      if (!xterm.hasSelection()) openFile(path, { line: link.line, column: link.column });
    };
    return { text: text.slice(link.start, link.end), range: { start, end }, activate };
  });
}

export function addLinks(xterm: Terminal, terminalId: string): void {
  xterm.loadAddon(new WebLinksAddon(openUrl));
  // A program can give a link any text, so the real address shows on hover.
  xterm.options.linkHandler = {
    activate: openUrl,
    hover: (_event, url) => xterm.element?.setAttribute("title", url),
    leave: () => xterm.element?.removeAttribute("title"),
  };
  xterm.registerLinkProvider({
    provideLinks: (row, done) => void fileLinks(xterm, terminalId, row).then(done, () => done(undefined)),
  });
}
