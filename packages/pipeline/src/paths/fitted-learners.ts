import { type LearningEvent, Random } from "@lp/core";
import { type EventLog, historyOf } from "@lp/encoding";
import { copyKnowledge, type Knowledge, type KnowledgeModel } from "@lp/state-encoder";
import type { PathLearner } from "./agent/index.ts";
import { sampleLog } from "./samples.ts";

/** A logged event, to be replayed on another item. */
interface Response {
  event: LearningEvent;
  /** Whether the learner's sitting ended with it. */
  left: boolean;
}

const bins = 20;
const sessionGap = 30 * 60_000;

/**
 * Simulated learners who behave as a log's did. The knowledge model says how likely success is and
 * what is learned. The outcome, time, completion, rating and any leaving are then copied from a
 * logged event on the same type of item where success was about as likely, so they go together as
 * they really do.
 */
export class FittedLearners {
  /** By type of resource plus one, then by bin of expected success. The last pool is of all types. */
  private readonly pools: Response[][][];

  constructor(
    readonly model: KnowledgeModel,
    log: EventLog,
  ) {
    const anyType = model.saved.types.length + 1;
    this.pools = Array.from({ length: anyType + 1 }, () => Array.from({ length: bins }, () => []));
    const sample = sampleLog(log);
    for (let learner = 0; learner < sample.learner.values.length; learner++) {
      const knowledge = model.recall();
      const history = historyOf(sample, learner);
      history.forEach((event, at) => {
        const bin = binOf(model.observe(knowledge, event).success);
        // The last event may be the export's end rather than the learner's.
        const left =
          (history[at + 1]?.time ?? Number.NaN) - (event.time ?? Number.NaN) > sessionGap;
        for (const type of [model.resourceOf(event).type + 1, anyType])
          this.pools[type][bin].push({ event, left });
      });
    }
  }

  /** A learner who starts out as `start` describes, at `time`, with the luck of `seed`. */
  learner(
    start: Knowledge,
    seed: number,
    time = start.time,
  ): PathLearner & { knowledge: Knowledge } {
    const { model } = this;
    const random = Random.fromSeed(seed, "fitted learner");
    let now = time;
    const learner = {
      knowledge: copyKnowledge(start),
      left: false,
      respond: ({ item: id }: { item: string }): LearningEvent => {
        const item = model.itemNumber(id);
        const { success } = model.forecast(learner.knowledge, item, now);
        const pool = this.nearestPool(model.resources[item].type + 1, binOf(success));
        const { event: logged, left } = pool[random.integer(pool.length)];
        const { outcome, timeOnTask, hints, clicks, completed, rating } = logged;
        const time = Number.isNaN(now) ? undefined : now;
        const event = {
          learner: "",
          item: id,
          time,
          outcome,
          timeOnTask,
          hints,
          clicks,
          completed,
          rating,
        };
        model.observe(learner.knowledge, event);
        now += Math.min(sessionGap, 1000 * Math.max(1, timeOnTask ?? 60));
        learner.left = left;
        return event;
      },
    };
    return learner;
  }

  private nearestPool(type: number, bin: number): Response[] {
    for (let distance = 0; distance < bins; distance++) {
      for (const near of [bin - distance, bin + distance]) {
        if (this.pools[type][near]?.length > 0) return this.pools[type][near];
      }
    }
    return this.nearestPool(this.pools.length - 1, bin);
  }
}

function binOf(success: number): number {
  return Math.min(bins - 1, Math.floor(success * bins));
}
