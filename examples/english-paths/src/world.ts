import type { LearningEvent } from "@lp/core";
import { cleanEvents } from "@lp/encoding";
import type { PathStart } from "@lp/pipeline";
import { englishCourse, SimulatedLearner } from "@lp/simulator";
import { type EncoderOptions, StateEncoder } from "@lp/state-encoder";

export const course = englishCourse();
export const itemNumbers = new Map(course.catalog.map(({ id }, item) => [id, item]));
/** T of eq. 7: a path is one session of at most this many resources. */
export const pathLength = 30;

/** A learner at the start of a session, after one to five under the platform's own policy. */
export interface Case {
  history: LearningEvent[];
  learner: SimulatedLearner;
}

/** `count` learners from number `first` on. Each number and seed is a different person. */
export function drawCases(seed: number, first: number, count: number): Case[] {
  return Array.from({ length: count }, (_, index) => {
    const learner = SimulatedLearner.create(course, first + index, seed);
    const history: LearningEvent[] = [];
    for (let session = 0; session <= index % 5; session++) {
      history.push(...learner.loggedSession());
      learner.nextSession();
    }
    return { history, learner };
  });
}

/** The data of one seed, split in time: the log is each learner's past, and the test their next session. */
export class World {
  readonly cases: Case[];
  /** Other learners, for policies to practise on. These show what they do, and never their mastery. */
  readonly starts: PathStart[];
  private readonly encoders = new Map<string, StateEncoder>();

  constructor(
    readonly seed: number,
    learners = 816,
  ) {
    this.cases = drawCases(seed, 0, learners);
    this.starts = drawCases(seed, 10_000, learners).map(({ history, learner }) => ({
      history,
      time: learner.time,
      learner: (luck) => learner.twin(luck),
    }));
  }

  /** An encoder fitted to the log, once for each set of options. */
  async encoder(options: EncoderOptions = {}): Promise<StateEncoder> {
    const { catalog, prerequisites } = course;
    const key = JSON.stringify(options);
    const encoder =
      this.encoders.get(key) ??
      (await StateEncoder.fit(cleanEvents(this.cases.flatMap(({ history }) => history)), {
        catalog,
        prerequisites,
        seed: this.seed,
        epochs: 3,
        transitionSteps: 0,
        ...options,
      }));
    this.encoders.set(key, encoder);
    return encoder;
  }

  dispose(): void {
    for (const encoder of this.encoders.values()) encoder.dispose();
  }
}

/** The paper's positive feedback: the resource was finished, and its test passed. */
export function isPositive({ completed, outcome = 0 }: LearningEvent): boolean {
  return completed === 1 && outcome >= 0.6;
}
