import { sigmoid } from "@lp/core";
import type { EventLog } from "@lp/encoding";
import type { Resource, ResourceTable } from "../resources.ts";
import { type Filter, newBelief, outlook, practise, type Task } from "./belief.ts";
import { type Evidence, posteriorMean, posteriorVariance } from "./difficulty.ts";
import { HeldOutDifficulties, type Span } from "./held-out.ts";

/** Takes the logit that was predicted for the answer in a row, and the factor that shrank it. */
type Visit = (row: number, logit: number, shrink: number) => void;

/** This floor keeps a Newton step short where an answer was thought all but certain. */
const leastInformation = 0.02;

/** Runs the filter over a training log, again and again, as its parameters are fitted. */
export class Replay {
  /** For each row, its resource's number, or −1. */
  readonly item: Int32Array;
  /** For each row, the mean over its skills of log(1 + the learner's earlier events on that skill). */
  readonly practice: Float32Array;
  private readonly repeats: Int32Array;
  private readonly difficulties: HeldOutDifficulties;
  private posterior: Evidence;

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
    this.difficulties = new HeldOutDifficulties(this.item, log.learnerOffsets);
    this.posterior = this.noEvidence();
    this.item.forEach((item, row) => {
      if (item >= 0 && !Number.isNaN(log.outcome[row])) table.resources[item].answers++;
    });
  }

  /** The row's resource, with the difficulty that the other learners' answers show. */
  resourceAt(row: number): Resource | undefined {
    if (this.item[row] < 0) return undefined;
    const { mean, variance } = this.difficulties;
    const resource = this.table.resources[this.item[row]];
    return { ...resource, difficulty: mean[row], variance: variance[row] };
  }

  /** Calls `visit` with the prediction for each answer in a span, made from its earlier events. */
  run(filter: Filter, { start, end }: Span, visit: Visit): void {
    const { outcome, time } = this.log;
    const task: Task = { skills: [], type: -1, difficulty: 0.5, variance: 0.5 };
    const belief = newBelief(filter.dynamics);
    for (let row = start; row < end; row++) {
      if (this.item[row] < 0) continue;
      const resource = this.table.resources[this.item[row]];
      task.skills = resource.skills;
      task.type = resource.type;
      task.difficulty = this.difficulties.mean[row];
      task.variance = this.difficulties.variance[row];
      const now = time ? time[row] : Number.NaN;
      const expected = outlook(filter, belief, task, this.repeats[row], now);
      if (!Number.isNaN(outcome[row])) visit(row, expected.logit, expected.shrink);
      // Nothing is predicted from the last event, which for many learners is also the first.
      if (row + 1 === end) break;
      practise(filter.dynamics, belief, task.skills, expected, outcome[row], now);
    }
  }

  /** Linearizes every answer's likelihood around its present difficulty: one Newton step. */
  gatherEvidence(filter: Filter): Evidence {
    const evidence = this.noEvidence();
    const { mean, precision, sum } = this.difficulties;
    const add: Visit = (row, logit, shrink) => {
      const success = sigmoid(logit);
      precision[row] = shrink * shrink * Math.max(leastInformation, success * (1 - success));
      sum[row] = precision[row] * mean[row] - shrink * (this.log.outcome[row] - success);
      evidence.precision[this.item[row]] += precision[row];
      evidence.sum[this.item[row]] += sum[row];
    };
    this.eachLearner((span) => this.run(filter, span, add));
    return evidence;
  }

  /** Sets each resource's difficulty from all learners, and each row's from all but its own. */
  setDifficulties(posterior: Evidence): void {
    this.posterior = posterior;
    this.table.resources.forEach((resource, item) => {
      resource.difficulty = posteriorMean(posterior, item);
      resource.variance = posteriorVariance(posterior, item);
    });
    this.difficulties.update(posterior);
  }

  /** See {@link HeldOutDifficulties.withhold}. Call it once, after the last fit. */
  withhold(spans: readonly Span[]): void {
    this.difficulties.withhold(this.posterior, spans);
  }

  private noEvidence(): Evidence {
    const items = this.table.resources.length;
    return { precision: new Float64Array(items), sum: new Float64Array(items) };
  }

  private countEarlier(): void {
    const { item, table } = this;
    const byItem = new Int32Array(table.resources.length);
    const bySkill = new Int32Array(table.skills.length);
    this.eachLearner(({ start, end }) => {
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

  private eachLearner(visit: (span: Span) => void): void {
    const offsets = this.log.learnerOffsets;
    for (let learner = 0; learner + 1 < offsets.length; learner++) {
      visit({ start: offsets[learner], end: offsets[learner + 1] });
    }
  }
}
