import { z } from "zod";
import type { Provider } from "../types";
import { getJson } from "./http";

/** Ollama answers `null` while it has no models. */
const listSchema = z.object({ data: z.array(z.object({ id: z.string() })).nullable() });

/** The list does not say what a model is for, so those that cannot chat are known by name. */
const NOT_FOR_CHAT =
  /embed|whisper|tts|dall-e|moderation|transcribe|realtime|gpt-image|gpt-audio|^sora|^davinci|^babbage/i;

export async function listOpenAiModels({ url, apiKey }: Provider): Promise<string[]> {
  const { data } = await getJson(`${url}/models`, apiKey ? { authorization: `Bearer ${apiKey}` } : {}, listSchema);
  return (data ?? []).map((model) => model.id).filter((id) => !NOT_FOR_CHAT.test(id));
}
