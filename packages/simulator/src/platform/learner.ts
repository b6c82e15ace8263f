import { type Choice, checkNumber, type LearningEvent, Random, sigmoid, sum } from "@lp/core";
import { absorb, copyMind, foresee, leavingChance, type Mind, newMind, rest } from "./mind.ts";
import {
  actionIndex,
  advance,
  formatNamed,
  newProgression,
  type Platform,
  type Progression,
  type Showing,
} from "./platform.ts";
import { respond } from "./response.ts";

const day = 86_400_000;
const firstDay = Date.UTC(2025, 0, 6);

/**
 * One learner, stepped an item at a time. `mastery`, `totalSkill` and `expectedGain` are the hidden
 * truth: use them to judge a tutor, never to build one.
 */
export class SimulatedLearner {
  /** Whether the learner has ended this session. Call {@link nextSession} to bring them back. */
  left = false;
  private steps = 0;
  /** Each step takes equally many draws from this, so that twins meet the same luck. */
  private readonly luck: Random;
  private readonly platformDraws: Random;

  private constructor(
    private readonly platform: Platform,
    readonly id: string,
    /** Now, in milliseconds: the time of the next event. */
    public time: number,
    private readonly mind: Mind,
    private readonly progression: Progression,
    seed: number,
    purpose: string,
  ) {
    this.luck = Random.fromSeed(seed, `${id} ${purpose} luck`);
    this.platformDraws = Random.fromSeed(seed, `${id} ${purpose} platform`);
  }

  /** The platform's learner with this number, at the start of their first session. */
  static create(platform: Platform, number: number, seed = 1): SimulatedLearner {
    checkNumber("number", number, { min: 0, integer: true });
    const id = `s${number}`;
    const random = Random.fromSeed(seed, `${id} traits`);
    const mind = newMind(platform.curriculum, random);
    const time = firstDay + 1000 * random.integer((60 * day) / 1000);
    return new SimulatedLearner(platform, id, time, mind, newProgression(), seed, "life");
  }

  /** A copy with fresh luck. Copies with the same `seed` have the same luck, step by step. */
  twin(seed: number): SimulatedLearner {
    const { platform, id, time, mind } = this;
    const progression = { ...this.progression, seen: [...this.progression.seen] };
    const purpose = `twin at ${time}`;
    const twin = new SimulatedLearner(
      platform,
      id,
      time,
      copyMind(mind),
      progression,
      seed,
      purpose,
    );
    twin.left = this.left;
    twin.steps = this.steps;
    return twin;
  }

  /** Does what a tutor chose. */
  respond(choice: Choice): LearningEvent {
    const { platform } = this;
    if ("action" in choice) return this.act(actionIndex(platform, choice.action));
    const index = platform.curriculum.indexOf(choice.item);
    return this.show({ index, format: formatNamed(choice.eventType ?? "attempt") });
  }

  /** Does what the logging policy chooses. The event has the action and its propensity. */
  followLogger(): LearningEvent {
    const probabilities = this.platform.sequencer.probabilities(this.progression);
    const action = this.platformDraws.categorical(probabilities);
    const event = this.act(action);
    event.propensity = probabilities[action];
    return event;
  }

  /** Follows the logging policy until the learner leaves. */
  loggedSession(): LearningEvent[] {
    const events: LearningEvent[] = [];
    while (!this.left) events.push(this.followLogger());
    return events;
  }

  /** Lets time pass, with forgetting: `days`, or else a random gap of about three. */
  nextSession(days: number = 0.25 + Math.exp(this.luck.normal(0.6, 0.9))): void {
    rest(this.mind, checkNumber("days", days, { min: 0 }));
    this.time += 1000 * Math.round((days * day) / 1000);
    this.left = false;
    this.steps = 0;
  }

  /** For each of `platform.skills`, σ(ability): from 0 to 1. */
  mastery(): Float64Array {
    return this.mind.ability.map(sigmoid);
  }

  /** The sum of all abilities, in logits. */
  totalSkill(): number {
    return sum(this.mind.ability);
  }

  /** The expected rise in the sum of {@link mastery} from doing `item` now. */
  expectedGain(item: string, eventType = "attempt"): number {
    const { curriculum } = this.platform;
    const index = curriculum.indexOf(item);
    const { gain, stuck, stuckShare } = foresee(
      curriculum,
      this.mind,
      index,
      formatNamed(eventType),
    );
    const { skills } = curriculum.items[index];
    return skills.reduce((total, skill) => {
      const ability = this.mind.ability[skill];
      const after = (share: number): number => sigmoid(ability + (share * gain) / skills.length);
      return total + (1 - stuck) * after(1) + stuck * after(stuckShare) - sigmoid(ability);
    }, 0);
  }

  private act(action: number): LearningEvent {
    const { sequencer } = this.platform;
    const event = this.show(sequencer.resolve(this.progression, action, this.platformDraws));
    event.action = sequencer.actions[action];
    return event;
  }

  private show({ index, format }: Showing): LearningEvent {
    const { mind, luck } = this;
    const { curriculum } = this.platform;
    const prospect = foresee(curriculum, mind, index, format);
    const { event, seconds, gain, failure } = respond(
      { curriculum, mind, index, format, prospect, learner: this.id, time: this.time },
      luck,
    );
    absorb(curriculum, mind, { index, format, gain, failure, tedium: prospect.tedium });
    advance(curriculum, this.progression, index, event.outcome);
    this.time += 1000 * (Math.ceil(seconds) + 3);
    this.left = luck.uniform() < leavingChance(curriculum, mind, this.steps++);
    return event;
  }
}
