import { type LearningEvent, Random } from "@lp/core";
import { cleanEvents, encodeSessions, type FitOptions, fitEncoding } from "../src/index.ts";

export const minute = 60_000;
export const everyone = { split: { validation: 0, test: 0 } };

export function encode(events: LearningEvent[], options: FitOptions = {}) {
  const cleaned = cleanEvents(events);
  const { encoding } = fitEncoding(cleaned, { ...everyone, ...options });
  const steps = [];
  const { log, summary } = encodeSessions(cleaned, encoding, {
    reward: (step) => steps.push({ ...step }),
    onNotice: options.onNotice,
  });
  return { encoding, log, summary, steps, names: Array.from(log.action, (a) => log.actions[a]) };
}

/** The true difficulty of the item numbered `index`. */
export const trueDifficulty = (index: number) => (index % 8) * 0.5 - 1.75;

/** Learners who follow item response theory, are given items at random, and may learn from them. */
export function world({
  learners = 60,
  length = 40,
  learning = 0,
  guess = 0,
  seed = 1,
  items = 32,
}) {
  const random = Random.fromSeed(seed);
  const events: LearningEvent[] = [];
  for (let number = 0; number < learners; number++) {
    const general = random.normal(0, 0.8);
    const ability = Array.from({ length: 4 }, () => random.normal(general, 0.5));
    let time = 1.7e12 + random.integer(1e9);
    for (let step = 0; step < length; step++) {
      const item = random.integer(items);
      const skill = Math.floor(item / 8) % 4;
      const chance = guess + (1 - guess) / (1 + Math.exp(trueDifficulty(item) - ability[skill]));
      ability[skill] += learning;
      time += random.uniform() < 0.05 ? 1500 * minute : minute;
      const outcome = Number(random.uniform() < chance);
      events.push({
        learner: `l${number}`,
        item: `i${item}`,
        skills: [`k${skill}`],
        outcome,
        time,
      });
    }
  }
  return events;
}
