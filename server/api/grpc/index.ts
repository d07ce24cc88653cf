import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import {
  type handleUnaryCall,
  type Metadata,
  Server,
  ServerCredentials,
  ServerInterceptingCall,
  type ServerInterceptor,
  type ServerWritableStream,
  type ServiceDefinition,
  status,
} from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { AppError } from "@/lib/errors";
import type { Actor, Rule } from "@/server/auth/authorize";
import type { Gate } from "@/server/auth/gate";
import { hostAndPort } from "@/server/local-url";
import type { Services } from "@/server/services";
import { type HttpFailure, httpFailure } from "../http-errors";
import { MAX_BODY_BYTES } from "../operations/operation";
import { type ChatMessage, toChatRequest } from "./messages";

const STATUSES: Record<HttpFailure["code"], status> = {
  bad_request: status.INVALID_ARGUMENT,
  unauthorized: status.UNAUTHENTICATED,
  forbidden: status.PERMISSION_DENIED,
  not_found: status.NOT_FOUND,
  conflict: status.FAILED_PRECONDITION,
  too_large: status.RESOURCE_EXHAUSTED,
  unavailable: status.UNAVAILABLE,
  internal: status.INTERNAL,
};

/** What the chat API asks of each method's caller. */
export const GRPC_RULES: Record<string, Rule> = {
  Chat: { right: "run", scope: "workspace" },
  SubscribeProgress: { right: "view", scope: "session" },
  CancelSession: { right: "run", scope: "session" },
  GetStatus: { right: "view", scope: "workspace" },
  StopAgent: { right: "run", scope: "workspace" },
};

const actors = new WeakMap<Metadata, Actor>();
const strangerError = (): AppError =>
  new AppError("unauthorized", "Send the token or an API key as authorization: Bearer or x-api-key.");

function actorOf({ metadata }: { metadata: Metadata }): Actor {
  const actor = actors.get(metadata);
  if (!actor) throw strangerError();
  return actor;
}

interface Target {
  project_id?: string;
  session_id?: string;
}

/** Serves `agent.AgentService`, and resolves to the port. */
export async function listenGrpc(services: Services, gate: Gate, port: number): Promise<number> {
  const { config, chatApi, log, lifetime } = services;
  const toStatus = (error: unknown): { code: status; details: string } => {
    const { code, message } = httpFailure(error, log);
    return { code: STATUSES[code], details: message };
  };
  const unary =
    <Request>(handle: (request: Request, actor: Actor) => Promise<object>): handleUnaryCall<Request, object> =>
    async (call, callback) => {
      const observed = { via: "grpc", name: call.getPath(), startedAt: performance.now() } as const;
      try {
        callback(null, await handle(call.request, actorOf(call)));
        services.monitor.observe({ ...observed, personId: actors.get(call.metadata)?.id });
      } catch (error) {
        services.monitor.observe({ ...observed, personId: actors.get(call.metadata)?.id, error });
        callback(toStatus(error));
      }
    };

  async function subscribe(
    call: ServerWritableStream<Target & { request_id?: string; last_event_id?: string }, object>,
  ): Promise<void> {
    const { session_id = "", request_id: requestId, last_event_id } = call.request;
    const reading = new AbortController();
    const { signal } = reading;
    call.once("cancelled", () => reading.abort());
    try {
      const events = await chatApi.progress(actorOf(call), session_id, {
        requestId,
        after: last_event_id || undefined,
        signal,
      });
      for await (const { id, messageType, subType, data } of events) {
        const message_type = messageType.replace(/^./, (first) => first.toUpperCase());
        const event = {
          id,
          message_type,
          sub_type: subType,
          payload: JSON.stringify(data),
          request_id: data.request_id,
          timestamp: Date.now(),
        };
        if (!call.write(event)) await once(call, "drain", { signal });
      }
      call.end();
    } catch (error) {
      if (!signal.aborted) call.emit("error", toStatus(error));
    }
  }

  const definition = loadSync(join(config.packageRoot, "config/proto/agent.proto"), { keepCase: true });
  const server = new Server({
    interceptors: [signIn(gate, toStatus)],
    "grpc.max_receive_message_length": MAX_BODY_BYTES,
    "grpc.so_reuseport": 0,
  });
  server.addService(definition["agent.AgentService"] as ServiceDefinition, {
    Chat: unary(async (request: ChatMessage, actor) => ({
      ...(await chatApi.chat(actor, toChatRequest(request))),
      success: true,
    })),
    SubscribeProgress: subscribe,
    CancelSession: unary(async (target: Target, actor) => {
      const stopped = await chatApi.cancel(actor, target);
      return {
        success: true,
        result: "CANCEL_RESULT_SUCCESS",
        message: stopped ? undefined : "There is no such session.",
      };
    }),
    GetStatus: unary(async (target: Target, actor) => {
      const { is_alive, status: doing = "Idle" } = await chatApi.status(actor, target);
      return { status: doing === "Idle" ? "idle" : "busy", is_found: is_alive };
    }),
    StopAgent: unary(async ({ project_id }: Target, actor) => {
      if (!project_id) throw new AppError("bad_request", "project_id: must not be empty");
      const stopped = await chatApi.stop(actor, project_id);
      return {
        success: true,
        project_id,
        result: stopped === null ? "not_found" : stopped.length > 0 ? "stopped" : "already_stopped",
      };
    }),
  });

  const address = hostAndPort(config.host, port);
  lifetime.onClose(() => server.forceShutdown());
  return promisify(server.bindAsync.bind(server))(address, ServerCredentials.createInsecure()).catch(() => {
    throw new AppError("conflict", `Cannot listen for gRPC on ${address}. Pass another --grpc-port.`);
  });
}

/** Turns strangers away before their body is read, and ends a call when its key or role does. */
function signIn(gate: Gate, toStatus: (error: unknown) => { code: status; details: string }): ServerInterceptor {
  return (_method, call) => {
    let ended = false;
    let release = (): void => {};
    return new ServerInterceptingCall(call, {
      start: (start) =>
        start({
          async onReceiveMetadata(metadata: Metadata, next) {
            const header = (name: string): string | undefined => metadata.get(name)[0]?.toString();
            try {
              const actor = await gate.identify({
                authorization: header("authorization"),
                "x-api-key": header("x-api-key"),
              });
              if (!actor) throw strangerError();
              if (ended) return;
              actors.set(metadata, actor);
              release = actor.hold(() => {
                actors.delete(metadata);
                call.sendStatus({ code: status.UNAUTHENTICATED, details: "Your access has changed. Call again." });
              });
              next(metadata);
            } catch (error) {
              call.sendStatus(toStatus(error));
            }
          },
          // Called however the call ends.
          onCancel() {
            ended = true;
            release();
          },
        }),
    });
  };
}
