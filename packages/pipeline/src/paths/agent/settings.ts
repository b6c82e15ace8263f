import { type CandidateRules, candidateRules } from "@lp/candidates";
import { checkNumber, withDefaults } from "@lp/core";
import type { PathWeights } from "@lp/rewards";

/** What a path agent is, apart from its weights. */
export interface AgentSettings {
  /** Table 3. Here `limit` defaults to 32. */
  rules: CandidateRules;
  /** Eq. 18. */
  reward: Partial<PathWeights>;
  /** The discount of eq. 9. @defaultValue 0.9 */
  gamma: number;
  /** The only items ever to offer, where the log also holds retired ones. @defaultValue all */
  offered?: readonly string[];
  /** For each skill, the events a learner needs behind them. It stands in for a missing graph. */
  opensAfter?: readonly number[];
}

export type AgentOptions = Partial<Omit<AgentSettings, "rules">> & {
  rules?: Partial<CandidateRules>;
};

export function agentSettings({
  rules,
  reward = {},
  gamma = 0.9,
  offered,
  opensAfter,
}: AgentOptions): AgentSettings {
  return {
    rules: candidateRules(withDefaults<Partial<CandidateRules>>({ limit: 32 }, rules)),
    reward,
    offered,
    opensAfter,
    gamma: checkNumber("gamma", gamma, { min: 0, below: 1 }),
  };
}
