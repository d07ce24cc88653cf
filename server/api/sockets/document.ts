import type { SocketHandler } from "../socket";

export const documentSocket: SocketHandler = (socket) => socket.close();
