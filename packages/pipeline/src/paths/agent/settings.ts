import { type CandidateRules, candidateRules } from "@lp/candidates";
import { checkNumber, withDefaults } from "@lp/core";
import { defaultPathWeights, type PathWeights } from "@lp/rewards";

/** What a path agent is, apart from its weights. Nothing in it is left to a default. */
export interface AgentSettings {
  /** Table 3. Here `limit` defaults to 32. */
  rules: CandidateRules;
  /** Eq. 18. */
  reward: PathWeights;
  /** The discount of eq. 9. @defaultValue 0.9 */
  gamma: number;
  /** The only items ever to offer, where the log also holds retired ones. @defaultValue all */
  offered?: readonly string[];
  /** For each skill, the events a learner needs behind them. It stands in for a missing graph. */
  opensAfter?: readonly number[];
}

/** Any part of {@link AgentSettings}. */
export interface AgentOptions extends Partial<Omit<AgentSettings, "rules" | "reward">> {
  rules?: Partial<CandidateRules>;
  reward?: Partial<PathWeights>;
}

export function agentSettings(options: AgentOptions): AgentSettings {
  const { rules, reward, gamma = 0.9, offered, opensAfter } = options;
  return {
    rules: candidateRules(withDefaults<Partial<CandidateRules>>({ limit: 32 }, rules)),
    reward: withDefaults<PathWeights>(defaultPathWeights, reward),
    offered,
    opensAfter,
    gamma: checkNumber("gamma", gamma, { min: 0, below: 1 }),
  };
}
