import { type AbilityParameters, absorb, type SkillBelief, withFixedLayout } from "./ability.ts";
import { kinds } from "./actions.ts";
import { Assessment, type LearnerMemory } from "./memory.ts";

/** Histories reduced to what the estimate of ability reads, so that it can be run again quickly. */
export class Replay {
  /** For each event, its item's index. */
  readonly items: number[] = [];
  /** For each event; `NaN` where there is no answer to learn from. */
  readonly outcomes: number[] = [];
  private readonly beliefs: SkillBelief[][] = [];
  private readonly clocks: number[] = [];
  private readonly exposures: number[] = [];
  private readonly seenInSession: boolean[] = [];
  private readonly kinds: number[] = [];
  /** For each event, how many of its learner's events came before it. */
  private readonly positions: number[] = [];
  /** For each learner, how many skills they met. */
  private readonly skillCounts: number[] = [];
  /**
   * The belief about a learner's first skill, second skill and so on, each in a list by itself. All
   * learners share them, so they stay in the processor's cache.
   */
  private readonly slots: SkillBelief[][] = [];
  private readonly slotOf = new Map<SkillBelief, SkillBelief[]>();
  private learner: LearnerMemory | undefined;

  /** Adds the event that `memory` has just remembered. */
  add(memory: LearnerMemory, item: number, assessment: Assessment): void {
    if (memory !== this.learner) {
      this.learner = memory;
      this.slotOf.clear();
      this.skillCounts.push(0);
    }
    const slots = memory.current.map((record) => this.slotFor(record));
    this.skillCounts[this.skillCounts.length - 1] = this.slotOf.size;
    this.positions.push(memory.events - 1);
    this.items.push(item);
    this.outcomes.push(assessment.outcome);
    this.beliefs.push(slots.length === 1 ? slots[0] : slots.flat());
    this.clocks.push(assessment.clock);
    this.exposures.push(assessment.exposure);
    this.seenInSession.push(assessment.seenInSession);
    this.kinds.push(assessment.kind);
  }

  private slotFor(record: SkillBelief): SkillBelief[] {
    const { slots, slotOf } = this;
    slots[slotOf.size] ??= [{ ...record }];
    const slot = slotOf.get(record) ?? slots[slotOf.size];
    slotOf.set(record, slot);
    return slot;
  }

  /** The share of attempts at which a hint was asked for. */
  askRate(): number {
    const count = (wanted: number): number => this.kinds.filter((kind) => kind === wanted).length;
    return count(kinds.hint) / (count(kinds.hint) + count(kinds.attempt) || 1);
  }

  /** Each answer to an item that was new to its learner, with how many events they had before it. */
  *firstSights(): Generator<[event: number, position: number]> {
    for (const [event, position] of this.positions.entries()) {
      if (this.exposures[event] === 0 && !Number.isNaN(this.outcomes[event]))
        yield [event, position];
    }
  }

  /** Given each event's difficulty, predicts as many of the first as `success` has room for. */
  run(
    parameters: AbilityParameters,
    difficulties: Float64Array,
    success: Float64Array,
    slope?: Float64Array,
  ): void {
    const model = withFixedLayout(parameters);
    const aptitude = { mean: 0, variance: model.aptitudeVariance };
    const step = new Assessment();
    for (let event = 0, learner = 0; event < success.length; event++) {
      if (this.positions[event] === 0) {
        aptitude.mean = 0;
        aptitude.variance = model.aptitudeVariance;
        for (let slot = this.skillCounts[learner++] - 1; slot >= 0; slot--) {
          const belief = this.slots[slot][0];
          belief.offset = 0;
          belief.loading = 1;
          belief.variance = model.skillVariance;
          belief.sessionPractice = 0;
          belief.practice = 0;
          belief.clock = this.clocks[event];
        }
      }
      step.difficulty = difficulties[event];
      step.exposure = this.exposures[event];
      step.seenInSession = this.seenInSession[event];
      step.outcome = this.outcomes[event];
      step.kind = this.kinds[event];
      step.clock = this.clocks[event];
      absorb(model, aptitude, this.beliefs[event], step, step);
      success[event] = step.expected;
      if (slope) slope[event] = step.slope;
    }
  }
}
