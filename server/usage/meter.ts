import type { AgentError } from "@/lib/errors";
import type { Model, Provider, TokenCounts } from "@/server/providers/types";
import type { Deps } from "@/server/services";
import type { Budgets } from "./budgets";
import { charsIn, tokensIn } from "./estimate";
import type { Ledger } from "./ledger";
import type { Charge, Payer, Spender } from "./types";

export function payerOf({ source }: Provider): Payer {
  return source === "settings" || source === "variables" ? "team" : "own";
}

/** Checks and records one spender's model calls. */
export class Meter {
  constructor(
    private readonly deps: Deps<"providers"> & { ledger: Ledger; budgets: Budgets },
    private readonly spender: Spender,
  ) {}

  async refusal(provider: Provider): Promise<AgentError | null> {
    return payerOf(provider) === "team" ? this.deps.budgets.refusal(this.spender) : null;
  }

  recordCall(provider: Provider, model: string, counts: TokenCounts): Promise<void> {
    return this.deps.ledger.record(this.spender, async () => ({
      model,
      payer: payerOf(provider),
      inputTokens: counts.inputTokens.total ?? 0,
      outputTokens: counts.outputTokens.total ?? 0,
      costUsd: (await this.deps.providers.cost(provider, model, counts)) ?? (provider.kind.local ? 0 : null),
    }));
  }

  recordTurn(charge: Charge): Promise<void> {
    return this.deps.ledger.record(this.spender, () => charge);
  }

  wrap(model: Model): Model {
    return {
      ...model,
      stream: async (call, tuning, onPart) => {
        const refusal = await this.refusal(model.provider);
        if (refusal) throw refusal;
        let outputChars = 0;
        /** The provider has begun to answer, and the call is not yet recorded. */
        let isOwed = false;
        const record = (counted?: TokenCounts): void => {
          if (!isOwed) return;
          isOwed = false;
          void this.recordCall(
            model.provider,
            model.name,
            counted?.inputTokens.total || counted?.outputTokens.total
              ? counted
              : {
                  inputTokens: { total: tokensIn(charsIn([call.prompt, call.tools])) },
                  outputTokens: { total: tokensIn(outputChars) },
                },
          );
        };
        try {
          await model.stream(call, tuning, (part) => {
            if (part.type === "stream-start") isOwed = true;
            if ("delta" in part) outputChars += part.delta.length;
            if (part.type === "finish") record(part.usage);
            onPart(part);
          });
        } finally {
          // A stream that broke or was stopped has no count of its own.
          record();
        }
      },
    };
  }
}
