import { PING_MS, type ViewerMessage } from "@/lib/terminal/protocol";
import { viewerMessage } from "@/server/terminals/inputs";
import type { Viewer } from "@/server/terminals/viewers";
import type { SocketHandler } from "../socket";

function parse(frame: string): ViewerMessage | null {
  try {
    return viewerMessage.parse(JSON.parse(frame));
  } catch {
    return null;
  }
}

/** One viewer of the terminal `terminalId` in `workspaceId`. */
export const terminalSocket: SocketHandler = (socket, query, { services, actor }) => {
  const workspaceId = query.get("workspaceId") ?? "";
  const terminal = services.terminals.get(workspaceId, query.get("terminalId") ?? "");
  const viewer: Viewer = (message) => socket.send(message instanceof Uint8Array ? message : JSON.stringify(message));
  const detach = terminal.attach(viewer, () => socket.close(4000, "That terminal has been closed."));
  // A page cannot see the protocol's own pings, and needs these to notice a dead connection.
  const pinging = setInterval(() => viewer({ type: "ping" }), PING_MS);

  socket.on("close", () => {
    clearInterval(pinging);
    detach();
  });
  socket.on("message", (frame) => {
    if (socket.readyState !== socket.OPEN) return;
    const message = parse(frame.toString());
    if (!message) socket.close(4000, "The terminal did not understand a message.");
    else if (message.type === "ack") terminal.acknowledge(viewer, message.bytes);
    // Dropped, not refused: a watcher's terminal sends its size and answers queries by itself.
    else if (!actor.can("run", workspaceId)) return;
    else if (message.type === "resize") terminal.resize(viewer, message);
    else {
      if (/[\r\n]/.test(message.data)) services.checkpoints.noteOutsideChange(workspaceId);
      terminal.input(message.data, message.encoding);
    }
  });
};
