import type { ProviderKind, WireFormat } from "./types";

/** Services that offer both formats put Anthropic's under this path. */
function formatByPath(baseUrl: string | null): WireFormat {
  return baseUrl && /\/anthropic(\/v1)?$/.test(baseUrl) ? "anthropic" : "openai-compatible";
}

/** In order of preference: with no default chosen, the first configured one supplies the model. */
export const SHIPPED_KINDS: ProviderKind[] = [
  {
    id: "anthropic",
    name: "Anthropic",
    format: () => "anthropic",
    usualUrl: "https://api.anthropic.com",
    needsKey: true,
    variables: { key: "ANTHROPIC_API_KEY", baseUrl: "ANTHROPIC_BASE_URL" },
    models: { large: "claude-sonnet-5-5", small: "claude-haiku-5-5" },
    catalogue: "anthropic",
  },
  {
    id: "openai",
    name: "OpenAI",
    format: (baseUrl) => (baseUrl ? "openai-compatible" : "openai"),
    usualUrl: "https://api.openai.com/v1",
    needsKey: true,
    variables: { key: "OPENAI_API_KEY", baseUrl: "OPENAI_BASE_URL" },
    models: { large: "gpt-6.1-sol", small: "gpt-6-luna" },
    catalogue: "openai",
  },
  {
    id: "google",
    name: "Google Gemini",
    format: () => "google",
    usualUrl: "https://generativelanguage.googleapis.com",
    needsKey: true,
    variables: { key: "GEMINI_API_KEY", baseUrl: "GOOGLE_GEMINI_BASE_URL" },
    models: { large: "gemini-3.8-flash", small: "gemini-3.5-flash-lite" },
    catalogue: "google",
  },
  {
    id: "zai",
    name: "Z.ai",
    format: formatByPath,
    usualUrl: "https://api.z.ai/api/paas/v4",
    needsKey: true,
    variables: { key: "Z_AI_API_KEY", baseUrl: "Z_AI_BASE_URL" },
    models: { large: "glm-5.3", small: "glm-5.3-flash" },
    catalogue: "zai",
  },
  {
    id: "ollama",
    name: "Ollama",
    format: () => "openai-compatible",
    usualUrl: "http://127.0.0.1:11434/v1",
    needsKey: false,
    local: true,
  },
  {
    id: "local",
    name: "Local model server",
    format: () => "openai-compatible",
    usualUrl: null,
    needsKey: false,
    local: true,
  },
  {
    id: "custom",
    name: "OpenAI-compatible",
    format: (baseUrl, env) =>
      env.CUSTOM_API_FORMAT?.trim().toLowerCase() === "anthropic" ? "anthropic" : formatByPath(baseUrl),
    usualUrl: null,
    needsKey: false,
    variables: { key: "CUSTOM_API_KEY", baseUrl: "CUSTOM_API_BASE_URL" },
  },
  {
    id: "anthropic-compatible",
    name: "Anthropic-compatible",
    format: () => "anthropic",
    usualUrl: null,
    needsKey: false,
  },
];
