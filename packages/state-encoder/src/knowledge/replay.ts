import { sigmoid } from "@lp/core";
import type { EventLog } from "@lp/encoding";
import type { Resource, ResourceTable } from "../resources.ts";
import { type Filter, newBelief, outlook, practise, type Task } from "./belief.ts";
import type { Evidence } from "./difficulty.ts";

/** Rows `start` up to `end` of one learner. */
export type Span = readonly [start: number, end: number];

/** This floor keeps a Newton step short where an answer was thought all but certain. */
const leastInformation = 0.02;

/** Runs the filter over a training log, again and again, as its parameters are fitted. */
export class Replay {
  /**
   * For each row, its item's difficulty as the other learners' answers show it. Were the learner's
   * own answer in it, a rare item's difficulty would give that answer away.
   */
  readonly difficulty: Float32Array;
  readonly variance: Float32Array;
  /** For each row, its resource's number, or −1. */
  readonly item: Int32Array;
  /** For each row, the mean over its skills of log(1 + the learner's earlier events on that skill). */
  readonly practice: Float32Array;
  private readonly repeats: Int32Array;
  /** For each row, its share of the item's {@link Evidence}. */
  private readonly precision: Float32Array;
  private readonly sum: Float32Array;

  constructor(
    readonly log: EventLog,
    private readonly table: ResourceTable,
  ) {
    const numbers = new Map(table.resources.map(({ id }, item) => [id, item]));
    const itemOf = log.item.values.map((id) => numbers.get(id) ?? -1);
    this.item = log.item.codes.map((code) => (code < 0 ? -1 : itemOf[code]));
    this.repeats = new Int32Array(log.length);
    this.practice = new Float32Array(log.length);
    this.countEarlier();
    this.difficulty = new Float32Array(log.length);
    this.variance = new Float32Array(log.length).fill(1);
    this.precision = new Float32Array(log.length);
    this.sum = new Float32Array(log.length);
    this.item.forEach((item, row) => {
      if (item >= 0 && !Number.isNaN(log.outcome[row])) table.resources[item].answers++;
    });
  }

  /** The row's resource, with the difficulty that the other learners' answers show. */
  resourceAt(row: number): Resource | undefined {
    if (this.item[row] < 0) return undefined;
    const resource = this.table.resources[this.item[row]];
    return { ...resource, difficulty: this.difficulty[row], variance: this.variance[row] };
  }

  /** Calls `visit` with the prediction for each answer in a span, made from its earlier events. */
  run(
    filter: Filter,
    [start, end]: Span,
    visit: (row: number, logit: number, shrink: number) => void,
  ): void {
    const { outcome, time } = this.log;
    const task: Task = { skills: [], type: -1, difficulty: 0.5, variance: 0.5 };
    const belief = newBelief(filter.dynamics);
    for (let row = start; row < end; row++) {
      if (this.item[row] < 0) continue;
      const resource = this.table.resources[this.item[row]];
      task.skills = resource.skills;
      task.type = resource.type;
      task.difficulty = this.difficulty[row];
      task.variance = this.variance[row];
      const now = time ? time[row] : Number.NaN;
      const expected = outlook(filter, belief, task, this.repeats[row], now);
      if (!Number.isNaN(outcome[row])) visit(row, expected.logit, expected.shrink);
      // Nothing is predicted from the last event, which for many learners is also the first.
      if (row + 1 < end)
        practise(filter.dynamics, belief, task.skills, expected, outcome[row], now);
    }
  }

  /** Linearizes every answer's likelihood around its present difficulty: one Newton step. */
  gatherEvidence(filter: Filter): Evidence {
    const items = this.table.resources.length;
    const evidence = { precision: new Float64Array(items), sum: new Float64Array(items) };
    const add = (row: number, logit: number, shrink: number): void => {
      const success = sigmoid(logit);
      this.precision[row] = shrink * shrink * Math.max(leastInformation, success * (1 - success));
      this.sum[row] =
        this.precision[row] * this.difficulty[row] - shrink * (this.log.outcome[row] - success);
      evidence.precision[this.item[row]] += this.precision[row];
      evidence.sum[this.item[row]] += this.sum[row];
    };
    this.eachLearner((start, end) => this.run(filter, [start, end], add));
    return evidence;
  }

  /** Sets each resource's difficulty from all learners, and each row's from all but its own. */
  setDifficulties(
    { precision, sum }: Evidence,
    expected: Float64Array,
    priorVariance: number,
  ): void {
    const ownPrecision = new Float64Array(precision.length);
    const ownSum = new Float64Array(precision.length);
    const varianceOf = (item: number): number =>
      1 / (1 / priorVariance + precision[item] - ownPrecision[item]);
    const meanOf = (item: number): number =>
      (expected[item] / priorVariance + sum[item] - ownSum[item]) * varianceOf(item);
    this.table.resources.forEach((resource, item) => {
      resource.difficulty = meanOf(item);
      resource.variance = varianceOf(item);
    });
    const { item } = this;
    this.eachLearner((start, end) => {
      for (let row = start; row < end; row++) {
        if (item[row] < 0) continue;
        ownPrecision[item[row]] += this.precision[row];
        ownSum[item[row]] += this.sum[row];
      }
      for (let row = start; row < end; row++) {
        if (item[row] < 0) continue;
        this.difficulty[row] = meanOf(item[row]);
        this.variance[row] = varianceOf(item[row]);
      }
      for (let row = start; row < end; row++) {
        if (item[row] >= 0) ownPrecision[item[row]] = ownSum[item[row]] = 0;
      }
    });
  }

  private countEarlier(): void {
    const { item, table } = this;
    const byItem = new Int32Array(table.resources.length);
    const bySkill = new Int32Array(table.skills.length);
    this.eachLearner((start, end) => {
      for (let row = start; row < end; row++) {
        if (item[row] < 0) continue;
        const { skills } = table.resources[item[row]];
        this.repeats[row] = byItem[item[row]]++;
        for (const skill of skills) {
          this.practice[row] += Math.log1p(bySkill[skill]++) / skills.length;
        }
      }
      for (let row = start; row < end; row++) {
        if (item[row] < 0) continue;
        byItem[item[row]] = 0;
        for (const skill of table.resources[item[row]].skills) bySkill[skill] = 0;
      }
    });
  }

  private eachLearner(visit: (start: number, end: number) => void): void {
    const offsets = this.log.learnerOffsets;
    for (let learner = 0; learner + 1 < offsets.length; learner++) {
      visit(offsets[learner], offsets[learner + 1]);
    }
  }
}
