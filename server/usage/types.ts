import type { IncomingMessage, ServerResponse } from "node:http";
import type { AgentError } from "@/lib/errors";
import type { Author, TurnUsage } from "@/lib/session/types";
import type { BudgetTarget, Period } from "@/lib/usage/inputs";
import type { Model, Provider, ProviderAccess } from "@/server/providers/types";

/** Whom a model call is put down to. */
export interface Spender {
  personId: string;
  workspaceId: string;
}

/** `team` is a provider of the server. `own` is a person's key or sign-in, or a key that a request brought. */
export type Payer = "team" | "own";

export interface Charge extends TurnUsage {
  model: string;
  payer: Payer;
}

export interface Totals {
  /** Model calls, and whole turns of agents whose calls we do not see. */
  calls: number;
  inputTokens: number;
  outputTokens: number;
  costUsd: number;
  /** The part of `costUsd` that the team did not pay. */
  ownUsd: number;
  unpricedTokens: number;
}

export interface Share extends Totals {
  id: string;
  name: string;
}

export interface UsageReport {
  total: Totals;
  /** Only the days with use, oldest first. */
  days: Share[];
  /** These three have the most costly first. */
  people: Share[];
  workspaces: Share[];
  models: Share[];
}

export interface Budget {
  target: BudgetTarget;
  usd: number;
}

export interface BudgetState extends Budget {
  /** This month. For `everyone`, the most that one person under it has spent. */
  spentUsd: number;
}

/** One hosted agent's dealings with providers, from its start to its end. */
export interface AgentAccount {
  /** What the agent is given in place of the providers. In a team, these hold tokens for the proxy. */
  access: ProviderAccess[];
  /** Rejects if the team would pay for the next turn and a budget is spent. */
  admit(): Promise<void>;
  turnStarted(): void;
  turnEnded(): void;
  /** Set when a budget has refused the latest model call of this turn. */
  readonly refusal: AgentError | null;
  /** What the agent says that a turn spent. It is recorded unless the proxy saw the calls. */
  reported(model: string, usage: TurnUsage): void;
  /** Fires when it is closed. */
  ended: AbortSignal;
  /** Ends its tokens, and the calls under way. */
  close(): void;
}

export interface Usage {
  /** The same model, with each call checked against the budgets and recorded. */
  metered(model: Model, spender: Spender): Model;
  /** `providers` are looked up again at each call, so a changed key applies at once. */
  openAccount(spender: Spender, providers: (() => Provider | null)[]): AgentAccount;
  /** Answers a hosted agent's request to its provider. The token comes from `openAccount`. */
  proxy(request: IncomingMessage, response: ServerResponse): Promise<void>;
  /** Everyone's use, or one person's. `people` supplies the names. */
  report(period: Period, personId: string | null, people: Author[]): Promise<UsageReport>;
  /** Every budget, or those that bind one spender. */
  budgets(spender: Spender | null): Promise<BudgetState[]>;
  /** Null removes the budget. */
  setBudget(target: BudgetTarget, usd: number | null): Promise<void>;
  /** In USD per million tokens: what calls of unknown price count against a budget. */
  readonly assumedPrice: { get(): number; set(usd: number): Promise<void> };
}
