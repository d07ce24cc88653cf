// The browser's own client code, which `tab.ts` bundles and runs once for each page load.
export { api } from "@/components/api/client";
export { socketUrl } from "@/components/api/urls";
export { dropPending, useOutbox } from "@/components/session/outbox";
export { sendMessage, upcomingSessionId, useOpenSession } from "@/components/session/store";
export { openSession } from "@/components/shell/route";
export { DocumentClient } from "@/lib/documents/client";
export { SocketLink } from "@/lib/documents/link";
