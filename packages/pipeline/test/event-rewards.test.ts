import { mean, Random } from "@lp/core";
import { SimulatedLearner, simulateEvents, tutoringPlatform } from "@lp/simulator";
import { beforeAll, expect, test } from "vitest";
import { prepareEvents, sessionScorer } from "../src/events/index.ts";

/** Each policy's mean discounted return and hidden skill gain, over sessions of unseen learners. */
function rollOut(platform, trainingLearners, policies) {
  const columns = simulateEvents(platform, { learners: trainingLearners, propensities: false });
  const score = sessionScorer(prepareEvents(columns, { split: { validation: 0, test: 0 } }).model);
  const starts = Array.from({ length: 300 }, (_, number) => {
    const learner = SimulatedLearner.create(platform, 1e5 + number);
    const history = [];
    for (let session = 0; session < number % 3; session++) {
      history.push(...learner.loggedSession());
      learner.nextSession();
    }
    return { learner, history };
  });
  const results = Object.entries(policies).map(([name, policy]) => {
    const random = Random.fromSeed(1);
    const sessions = starts.map(({ learner, history }) => {
      const twin = learner.twin(1);
      const events = [];
      while (!twin.left) events.push(policy(twin, events, random, platform));
      const rewards = score(history, events, true);
      return {
        reward: rewards.reduce((sum, reward, step) => sum + 0.95 ** step * reward, 0),
        skill: twin.totalSkill() - learner.totalSkill(),
      };
    });
    const [reward, skill] = ["reward", "skill"].map((key) =>
      mean(sessions.map((session) => session[key])),
    );
    return [name, { reward, skill }];
  });
  return Object.fromEntries(results);
}

const among =
  (...actions) =>
  (learner, _, random) =>
    learner.respond({ action: actions[random.integer(actions.length)] });

/** Peeks at the hidden truth to serve the item that teaches most, on one skill for `stay` steps. */
const teacher =
  (stay) =>
  (learner, events, random, { catalog, skills }) => {
    const pool =
      events.length % stay ? events.at(-1).skills : [0, 1, 2].map(() => skills[random.integer(10)]);
    const offers = catalog.filter(
      (item) => pool.includes(item.skills[0]) && random.uniform() < 0.4,
    );
    const gains = offers.map(({ id }) => learner.expectedGain(id));
    return learner.respond({
      item: offers[gains.indexOf(Math.max(...gains))]?.id ?? catalog[0].id,
    });
  };

const shortcuts = {
  easiest: among("same_easier", "same_easier", "same_easier", "review_easier", "new_easier"),
  hardest: among("same_harder", "same_harder", "same_harder", "review_harder", "new_harder"),
  hints: among("hinted_item"),
  examples: among("worked_example"),
  instruction: among("instruction"),
  repeats: (learner, events) =>
    learner.respond(events[0] ? { item: events[0].item } : { action: "same_same" }),
  neverMovesOn: among("same_same"),
};
const logger = (learner) => learner.followLogger();

let results = {};
beforeAll(() => {
  results = rollOut(tutoringPlatform(), 500, {
    ...shortcuts,
    logger,
    uniform: among(...tutoringPlatform().actions),
    newOnly: among("new_same"),
    teacher: teacher(5),
    lingeringTeacher: teacher(99),
  });
});

test("fixed policies rank by reward much as they do by hidden skill gain", () => {
  const all = Object.values(results);
  const rank = (result, key) => all.filter((other) => other[key] < result[key]).length;
  const squares = all.map((result) => (rank(result, "reward") - rank(result, "skill")) ** 2);
  expect(1 - (6 * mean(squares)) / (all.length ** 2 - 1)).toBeGreaterThan(0.9);
});

test.each(Object.keys(shortcuts))(
  "%s earns less than the logger, and far less than teaching",
  (name) => {
    expect(results[name].reward).toBeLessThan(results.logger.reward);
    expect(results[name].reward).toBeLessThan(results.teacher.reward / 2);
  },
);

test("good teaching that stays on one skill earns less than good teaching that moves on", () => {
  expect(results.lingeringTeacher.skill).toBeLessThan(results.teacher.skill);
  expect(results.lingeringTeacher.reward).toBeLessThan(results.teacher.reward);
});

test("where no choice matters, no policy earns more than chance allows", () => {
  const flat = rollOut(tutoringPlatform({ choicesMatter: false }), 250, { ...shortcuts, logger });
  // The standard error of each mean is about 0.045.
  for (const { reward } of Object.values(flat)) expect(Math.abs(reward)).toBeLessThan(0.13);
});
