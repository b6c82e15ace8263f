import { LpError, type Policy, type StateBatch } from "@lp/core";
import {
  type Assessment,
  CqlPolicy,
  type Decisions,
  type Improvement,
  improve,
  type SavedCql,
} from "@lp/cql";
import { applyScaler } from "@lp/encoding";
import type { Evaluation } from "@lp/ope";
import type { Safety } from "@lp/report";
import type { OfflineSettings } from "./config.ts";
import { type StateEncoding, scalerOf } from "./features.ts";
import { type Groups, groupOf } from "./groups.ts";

/** All that is needed to use a policy learned from a log. It holds no learner identifiers. */
export interface OfflineModel {
  kind: "offline";
  actions: readonly string[];
  encoding: StateEncoding;
  /** The Q ensemble, the propensity model and the rules that turn them into probabilities. */
  cql: SavedCql;
  groups: Groups;
  /** What it was trained and judged with, defaults included. */
  config: OfflineSettings;
  /** By which to recognise the training log. */
  fingerprint: Uint32Array;
  /** Its usual support and pruning, on the test learners. */
  safety: Safety;
  /** Against the policy that wrote the training log, on the test learners. */
  evidence: Pick<Evaluation, "verdict" | "improvement" | "reasons">;
}

/** A saved model's policy, over scaled states. Choose a backend before making one. */
export class OfflinePolicy implements Policy {
  private readonly cql: CqlPolicy;

  constructor(readonly model: OfflineModel) {
    this.cql = new CqlPolicy(model.cql);
  }

  /** The probabilities in each state, with the evidence behind them. */
  async decide(batch: StateBatch): Promise<Assessment & Decisions> {
    const assessment = await this.cql.assess(batch);
    const { cql, groups } = this.model;
    return { ...assessment, ...decideFor(batch.state, assessment, cql.improvement, groups) };
  }

  async probabilities(batch: StateBatch): Promise<Float32Array> {
    return (await this.decide(batch)).probabilities;
  }

  /** The probabilities, `[rows, actions]`, for states in the log's own units. */
  async predict({
    rows,
    state,
    mask,
  }: {
    rows: number;
    state: ArrayLike<number>;
    mask?: Uint8Array;
  }): Promise<Float32Array> {
    const scaler = scalerOf(this.model.encoding);
    if (state.length !== rows * scaler.center.length) {
      throw new LpError(
        `The model was trained on ${scaler.center.length} state features, but got ${state.length / rows} in each row. Give the same state_ columns as in training.`,
      );
    }
    return this.probabilities({ rows, state: applyScaler(scaler, state), mask });
  }

  /** The group of learners that one state belongs to, as the report names it. */
  groupOf(state: Float32Array): string {
    return groupOf(this.model.groups.axes, state, 0);
  }

  dispose(): void {
    this.cql.dispose();
  }
}

/** Improves on the logging policy everywhere but in the groups that keep it. */
export function decideFor(
  state: Float32Array,
  assessment: Assessment,
  improvement: Improvement,
  groups?: Groups,
): Decisions {
  const decisions = improve(assessment, improvement);
  if (!groups?.keepOldPolicy.length) return decisions;
  const { rows, behavior } = assessment;
  const actionCount = behavior.length / rows;
  for (let row = 0; row < rows; row++) {
    if (!groups.keepOldPolicy.includes(groupOf(groups.axes, state, (row * state.length) / rows)))
      continue;
    decisions.probabilities.set(
      behavior.subarray(row * actionCount, (row + 1) * actionCount),
      row * actionCount,
    );
  }
  return decisions;
}
