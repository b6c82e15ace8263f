import {
  checkNumber,
  type Environment,
  type LearningEvent,
  OptionError,
  Random,
  type StepResult,
} from "@lp/core";
import { SimulatedLearner } from "./learner.ts";
import type { Platform } from "./platform.ts";

/** All that a platform sees of a learner. */
export interface PlatformObservation {
  /** Their events so far, oldest first. */
  history: readonly LearningEvent[];
  /** Now, in milliseconds. */
  time: number;
}

/** Options of {@link PlatformEnvironment}. */
export interface PlatformEnvironmentOptions {
  /** An episode is cut off after this many items. @defaultValue 100 */
  horizon?: number;
  /** Scores an event, given those before it. @defaultValue its outcome, or 0 if it has none */
  reward?: (event: LearningEvent, history: readonly LearningEvent[]) => number;
  /** @defaultValue 1 */
  seed?: number;
}

/**
 * An episode is one session of a new learner, who has had up to `usual.sessions − 1` earlier ones
 * under the logging policy. An action is an index into the catalog.
 */
export class PlatformEnvironment implements Environment<PlatformObservation> {
  private readonly horizon: number;
  private readonly reward: NonNullable<PlatformEnvironmentOptions["reward"]>;
  private random: Random;
  private episode?: { learner: SimulatedLearner; history: LearningEvent[]; steps: number };

  constructor(
    private readonly platform: Platform,
    options: PlatformEnvironmentOptions = {},
  ) {
    this.horizon = checkNumber("horizon", options.horizon ?? 100, { min: 1, integer: true });
    this.reward = options.reward ?? ((event) => event.outcome ?? 0);
    this.random = Random.fromSeed(options.seed ?? 1, "environment");
  }

  /** The present learner, with their hidden truth: for judging alone. */
  get learner(): SimulatedLearner | undefined {
    return this.episode?.learner;
  }

  reset({ seed }: { seed?: number } = {}): PlatformObservation {
    if (seed !== undefined) this.random = Random.fromSeed(seed, "environment");
    const { platform, random } = this;
    const learner = SimulatedLearner.create(
      platform,
      random.integer(2 ** 31),
      random.integer(2 ** 31),
    );
    const history: LearningEvent[] = [];
    for (let earlier = random.integer(platform.usual.sessions); earlier > 0; earlier--) {
      history.push(...learner.loggedSession());
      learner.nextSession();
    }
    this.episode = { learner, history, steps: 0 };
    return { history, time: learner.time };
  }

  step(action: number): StepResult<PlatformObservation> {
    const { episode, horizon } = this;
    if (episode === undefined || episode.learner.left || episode.steps === horizon) {
      throw new OptionError("No episode is under way. Call reset() first.");
    }
    const { catalog } = this.platform;
    checkNumber("action", action, { min: 0, below: catalog.length, integer: true });
    const { learner } = episode;
    const event = learner.respond({ item: catalog[action].id });
    const reward = this.reward(event, episode.history);
    episode.history = [...episode.history, event];
    episode.steps++;
    return {
      observation: { history: episode.history, time: learner.time },
      reward,
      terminated: learner.left,
      truncated: !learner.left && episode.steps === horizon,
    };
  }
}
