import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { AgentError } from "@/lib/errors";
import { digestOf } from "@/server/digest";
import type { Provider } from "@/server/providers/types";
import { type Meter, payerOf } from "./meter";
import type { AgentAccount } from "./types";

/** Some agents write a title just after the turn. */
const AFTER_TURN_MS = 10_000;
const AFTER_TURN_CALLS = 2;

/** What one token allows: calls to one provider, for one agent. */
export interface Grant {
  provider(): Provider | null;
  meter: Meter;
  /** Anyone in the workspace might read the token, so it buys calls only for its owner's turn. Asking counts as one. */
  mayCall(): boolean;
  /** Told whether a budget let each call through. */
  checked(refusal: AgentError | null): void;
  ended: AbortSignal;
  openCalls: number;
}

/** The accounts of the hosted agents that are running, and their tokens. */
export class Accounts {
  /** By the token's digest, so that looking one up tells nothing about the others. */
  readonly #grants = new Map<string, Grant>();

  find(token: string): Grant | undefined {
    return this.#grants.get(digestOf(token));
  }

  /** With no `proxyUrl` the agent gets the keys themselves, and its own figures are recorded. */
  open(meter: Meter, lookups: Grant["provider"][], proxyUrl: string | null): AgentAccount {
    const ending = new AbortController();
    setMaxListeners(0, ending.signal);
    let openUntil = 0;
    let callsLeft = 0;
    let refusal: AgentError | null = null;
    const given = lookups.flatMap((lookup) => {
      const provider = lookup();
      return provider ? [{ lookup, provider }] : [];
    });
    const providers = (): Provider[] => given.map(({ lookup, provider }) => (proxyUrl && lookup()) || provider);

    const issue = (provider: Grant["provider"]): string => {
      const token = `wh-agent-${randomBytes(32).toString("base64url")}`;
      this.#grants.set(digestOf(token), {
        provider,
        meter,
        mayCall: () => Date.now() < openUntil && callsLeft-- > 0,
        checked(reason) {
          refusal = reason;
        },
        ended: ending.signal,
        openCalls: 0,
      });
      ending.signal.addEventListener("abort", () => this.#grants.delete(digestOf(token)));
      return token;
    };

    return {
      access: given.map(({ lookup, provider: { id, format, apiKey, baseUrl } }) =>
        proxyUrl ? { id, format, apiKey: issue(lookup), baseUrl: proxyUrl } : { id, format, apiKey, baseUrl },
      ),
      async admit() {
        // With several providers, which one it will call is not known yet.
        const refusals = await Promise.all(providers().map((provider) => meter.refusal(provider)));
        if (refusals[0] && refusals.every(Boolean)) throw refusals[0];
      },
      turnStarted() {
        openUntil = callsLeft = Number.POSITIVE_INFINITY;
        refusal = null;
      },
      turnEnded() {
        openUntil = Date.now() + AFTER_TURN_MS;
        callsLeft = AFTER_TURN_CALLS;
      },
      get refusal() {
        return refusal;
      },
      reported(model, usage) {
        const [first] = given;
        if (proxyUrl && first) return;
        void meter.recordTurn({ ...usage, model, payer: first ? payerOf(first.provider) : "own" });
      },
      ended: ending.signal,
      close: () => ending.abort(),
    };
  }
}
