import type { Policy, StateBatch } from "@lp/core";
import { ClonedPolicy, type SavedClone } from "./cloned-policy.ts";
import { type Assessment, type Decisions, type Improvement, improve } from "./improve.ts";
import { expand, type Levels } from "./levels.ts";
import type { Neighborhoods } from "./neighborhoods.ts";
import { Network, type SavedNetwork } from "./network.ts";
import { type SupportRule, supportedActions } from "./support.ts";
import type { ValueScale } from "./transitions.ts";

/** A whole policy as plain data and typed arrays. It loads on any backend. */
export interface SavedCql {
  ensemble: SavedNetwork;
  levels: Levels;
  scale: ValueScale;
  behavior: SavedClone;
  neighborhoods: Neighborhoods;
  support: SupportRule;
  improvement: Improvement;
}

/** A conservative Q ensemble, and the stochastic policy that is derived from it. */
export class CqlPolicy implements Policy {
  private readonly ensemble: Network;
  private readonly behavior: ClonedPolicy;

  constructor(readonly saved: SavedCql) {
    this.ensemble = new Network(saved.ensemble.shape, saved.ensemble.weights);
    this.behavior = new ClonedPolicy(saved.behavior);
  }

  /** Each action's value, uncertainty, support and probability under the logging policy. */
  async assess(batch: StateBatch): Promise<Assessment> {
    const { rows } = batch;
    const { scale, neighborhoods, support, ensemble } = this.saved;
    const { members, outputs } = ensemble.shape;
    const behavior = await this.behavior.probabilities(batch);
    const value = new Float32Array(rows * outputs);
    const uncertainty = new Float32Array(rows * outputs);
    const baselines = new Float64Array(members);
    const unit = scale.unit / scale.rewardUnit;
    await this.ensemble.eachRow(
      expand(this.saved.levels, batch.state),
      rows,
      (row, q, start, stride) => {
        const first = row * outputs;
        // What members disagree on for all actions alike cannot change a choice, so it is left out.
        let baseline = 0;
        for (let member = 0; member < members; member++) {
          let sum = 0;
          for (let action = 0; action < outputs; action++)
            sum += behavior[first + action] * q[start + member * stride + action];
          baselines[member] = sum;
          baseline += sum / members;
        }
        for (let action = 0; action < outputs; action++) {
          let sum = 0;
          let squares = 0;
          for (let member = 0; member < members; member++) {
            const advantage = q[start + member * stride + action] - baselines[member];
            sum += advantage;
            squares += advantage * advantage;
          }
          const variance = Math.max(0, squares - (sum * sum) / members) / Math.max(1, members - 1);
          value[first + action] =
            unit * (baseline + sum / members) + scale.center / scale.rewardUnit;
          uncertainty[first + action] = unit * Math.sqrt(variance);
        }
      },
    );
    const supported = supportedActions(batch, behavior, neighborhoods, support);
    return { rows, behavior, value, uncertainty, supported };
  }

  /** The probabilities in each state, with the evidence behind them. */
  async decide(batch: StateBatch): Promise<Assessment & Decisions> {
    const assessment = await this.assess(batch);
    return { ...assessment, ...improve(assessment, this.saved.improvement) };
  }

  async probabilities(batch: StateBatch): Promise<Float32Array> {
    return (await this.decide(batch)).probabilities;
  }

  dispose(): void {
    this.ensemble.dispose();
    this.behavior.dispose();
  }
}
