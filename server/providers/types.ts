export type WireFormat = "anthropic" | "openai" | "openai-compatible" | "google";

export interface ProviderAccess {
  id: string;
  format: WireFormat;
  apiKey: string | null;
  /** As the provider's own SDK takes it in its variable (`ANTHROPIC_BASE_URL` has no `/v1`). Null for its usual address. */
  baseUrl: string | null;
}

export interface Providers {
  /** The key and address of a configured provider (`anthropic`, `openai`, `google`, …), for a hosted agent. */
  access(providerId: string): ProviderAccess | null;
}
