import PQueue from "p-queue";
import { clipMiddle, oneLine } from "@/lib/text/clip";
import type { Model } from "@/server/providers/types";
import type { AgentHost } from "../types";
import type { Lineup } from "./lineup";
import { account } from "./model-call";
import { Reply } from "./reply";

const MAX_SOURCE_CHARS = 2_000;
const STALL_SECONDS = 60;
const MAX_TITLE_CHARS = 60;
/** Room for a model that reasons before it answers. */
const MAX_OUTPUT_TOKENS = 1_000;

/** Titles can wait, so a burst of new sessions leaves the server and the provider to the replies. */
const queue = new PQueue({ concurrency: 2 });

interface TitleJob {
  lineup: Lineup;
  system: string;
  message: string;
  host: AgentHost;
  signal: AbortSignal;
}

/** Asks the small model, and the large one if that fails. */
export async function writeTitle({ lineup, system, message, host, signal }: TitleJob): Promise<void> {
  async function ask(model: Model): Promise<void> {
    const reply = new Reply();
    const text = `<message>\n${clipMiddle(message, MAX_SOURCE_CHARS)}\n</message>`;
    await reply.receive(
      model,
      {
        prompt: [
          { role: "system", content: system },
          { role: "user", content: [{ type: "text", text }] },
        ],
        maxOutputTokens: MAX_OUTPUT_TOKENS,
      },
      { params: { stream_timeout: STALL_SECONDS }, cacheKey: null, reasoning: false },
      signal,
    );
    await account(model, reply, host);
    const title = cleanTitle(reply.text);
    if (title) host.emit({ type: "title", title });
  }

  const [small, large] = [await lineup.titler(), lineup.large];
  await queue.add(() => (small.id === large.id ? ask(large) : ask(small).catch(() => ask(large))));
}

/** Local models put their reasoning in the text, and many add quotes or markup. */
export function cleanTitle(text: string): string {
  const [line = ""] = text
    .replace(/^\s*<think>[\s\S]*?(<\/think>|$)/, "")
    .trim()
    .split("\n");
  const bare = oneLine(line)
    .replace(/^[#*"'`“ ]*(title:)?[*"'`“ ]*/i, "")
    .replace(/[*"'`”.。 ]+$/, "");
  return oneLine(bare, MAX_TITLE_CHARS);
}
