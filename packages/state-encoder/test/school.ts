import { Random } from "@lp/core";

const sigmoid = (logit) => 1 / (1 + Math.exp(-logit));

/** Item-response learners whose truth is known: 48 items in 4 skills, later ones a little easier. */
export function school({
  learners = 120,
  answers = 30,
  gain = 0,
  order = "random",
  seed = 1,
} = {}) {
  const random = Random.fromSeed(seed);
  const difficulty = Array.from({ length: 48 }, (_, item) =>
    random.normal(0.8 - 0.15 * (item % 12), 0.7),
  );
  const events = [];
  const truth = [];
  for (let learner = 0; learner < learners; learner++) {
    const ability = random.normal();
    const levels = Array.from({ length: 4 }, () => random.normal(ability, 0.7));
    const items = [...difficulty.keys()];
    if (order === "random") random.shuffle(items);
    for (const [at, item] of items.slice(0, answers).entries()) {
      const skill = Math.floor(item / 12);
      truth.push(sigmoid(levels[skill] - difficulty[item]));
      const outcome = Number(random.uniform() < truth.at(-1));
      events.push({
        learner: `l${learner}`,
        item: `i${item}`,
        skills: [`s${skill}`],
        time: at * 60_000,
        outcome,
      });
      levels[skill] += gain;
    }
  }
  return { events, difficulty, truth };
}

export const small = {
  stateSize: 16,
  resourceSize: 8,
  minSteps: 20,
  batchSize: 16,
  transitionSteps: 0,
};
