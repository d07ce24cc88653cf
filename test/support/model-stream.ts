import type { ServerResponse } from "node:http";
import { setTimeout as pause } from "node:timers/promises";

/** A point in a reply where the stream stays open until the test lets it go on. */
export class Hold {
  #reach = (): void => {};
  /** Lets the reply go on. Later replies pass straight through. */
  release = (): void => {};
  /** Resolves once everything ahead of the hold has been sent. */
  readonly reached = new Promise<void>((resolve) => {
    this.#reach = resolve;
  });
  readonly #released = new Promise<void>((resolve) => {
    this.release = resolve;
  });

  /** For the model itself. */
  wait(): Promise<void> {
    this.#reach();
    return this.#released;
  }
}

export interface Pacing {
  /** How many characters of reply text go out before the hold or the cut. */
  after: number;
  hold?: Hold;
  cut?: boolean;
  chunkMs?: number;
}

/** Sends a finished server-sent-events body frame by frame. */
export async function streamFrames(response: ServerResponse, body: string, pacing: Pacing): Promise<void> {
  let sent = 0;
  let chunks = 0;
  let interrupt = Boolean(pacing.hold || pacing.cut);
  let started = performance.now();
  for (const frame of body.split(/(?<=\n\n)/)) {
    if (interrupt && sent >= pacing.after) {
      interrupt = false;
      await new Promise((flushed) => response.write("", flushed));
      await pacing.hold?.wait();
      if (pacing.cut) return void response.socket?.end();
      started = performance.now() - chunks * (pacing.chunkMs ?? 0);
    }
    if (response.destroyed) return;
    const text = textOf(frame);
    if (text && pacing.chunkMs) {
      // Measured from the start, so that late timers do not lower the rate.
      const due = started + chunks++ * pacing.chunkMs - performance.now();
      if (due > 0) await pause(due);
    }
    response.write(frame);
    sent += text.length;
  }
  response.end();
}

/** The reply text in one frame of any of the four wire formats. */
function textOf(frame: string): string {
  const data = /^data: (\{.*)$/m.exec(frame)?.[1];
  if (!data) return "";
  const event = JSON.parse(data);
  if (event.type === "response.output_text.delta") return event.delta;
  const part = event.candidates?.[0]?.content?.parts?.[0];
  return event.delta?.text ?? event.choices?.[0]?.delta?.content ?? (part?.thought ? "" : part?.text) ?? "";
}
