import type { SocketHandler } from "../socket";

export const terminalSocket: SocketHandler = (socket) => socket.close();
