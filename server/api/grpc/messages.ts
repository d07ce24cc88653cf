import { type ChatRequest, chatRequestSchema } from "@/server/chat-api/request";

interface Source {
  file_path?: string;
  base64?: { data?: string; mime_type?: string };
  url?: string;
}

type Attachment = Partial<Record<"text" | "image" | "audio" | "document", { source?: Source }>>;

/** The fields of the proto's `ChatRequest` that differ from the JSON request. Absent fields are not set. */
export interface ChatMessage {
  model_config?: { id?: string; provider?: string; model?: string; api_base?: string; api_protocol?: string };
  attachments?: Attachment[];
  agent_config?: { context_servers?: Record<string, object> };
  mode?: string;
  visibility?: string;
}

const TYPES = { text: "Text", image: "Image", audio: "Audio", document: "Document" } as const;

export function toChatRequest({
  model_config,
  attachments,
  agent_config,
  mode,
  visibility,
  ...same
}: ChatMessage): ChatRequest {
  const { provider, model, api_base, api_protocol, ...access } = model_config ?? {};
  const servers = Object.entries(agent_config?.context_servers ?? {}).map(([name, server]) => [
    name,
    { enabled: false, ...server },
  ]);
  return chatRequestSchema.parse({
    ...same,
    mode: mode || null,
    visibility: visibility || null,
    model_provider: model_config && {
      ...access,
      name: provider,
      default_model: model,
      base_url: api_base,
      api_protocol: api_protocol || null,
    },
    agent_config: agent_config && { ...agent_config, context_servers: Object.fromEntries(servers) },
    attachments: attachments?.map(toAttachment),
  });
}

function toAttachment(attachment: Attachment): object {
  const kind = (Object.keys(TYPES) as (keyof typeof TYPES)[]).find((key) => attachment[key]);
  const content = kind && attachment[kind];
  return { type: kind && TYPES[kind], content: { ...content, source: toSource(content?.source ?? {}) } };
}

function toSource({ file_path, base64, url }: Source): object {
  if (base64) return { source_type: "Base64", data: { data: "", mime_type: "", ...base64 } };
  return url === undefined
    ? { source_type: "FilePath", data: { path: file_path } }
    : { source_type: "Url", data: { url } };
}
