import { describe, expect, test } from "vitest";
import {
  compareWithLogger,
  englishCourse,
  PlatformEnvironment,
  SimulatedLearner,
  simulateEvents,
  simulateHistories,
  tutoringPlatform,
} from "../src/index.ts";

const tutoring = tutoringPlatform();
const english = englishCourse();
const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const learners = (platform, count) =>
  Array.from({ length: count }, (_, number) => SimulatedLearner.create(platform, number));
const always = (choice) => ({
  recall: () => null,
  observe() {},
  choose: async (memories) => memories.map(() => choice),
});

describe("logs", () => {
  test("have the sizes of the two papers", () => {
    expect([english.usual.learners, english.catalog.length, english.skills.length]).toEqual([
      816, 420, 96,
    ]);
    expect(new Set(english.catalog.map(({ id }) => id)).size).toBe(420);
    const perSession = simulateEvents(tutoring, { learners: 500 }).length / 4000;
    expect(Math.abs(perSession - 2_940_000 / 128_640)).toBeLessThan(1);
  });

  test.each([
    ["tutoring", tutoring],
    ["english", english],
  ])("%s: columns hold the learners' events, however the log is divided", (_, platform) => {
    const columns = simulateEvents(platform, { learners: 60, seed: 3 });
    const events = [0, 30].flatMap((firstLearner) =>
      [...simulateHistories(platform, { learners: 30, firstLearner, seed: 3 })].flat(),
    );
    for (const name of ["learner", "item", "eventType", "course", "action", "skills"]) {
      const { codes, values } = columns[name];
      expect(Array.from(codes, (code) => values[code])).toEqual(
        events.map((event) => [event[name]].flat().join(";")),
      );
    }
    const signals = platform === english ? ["clicks", "completed", "rating"] : ["hints"];
    for (const name of ["outcome", "time", "timeOnTask", "propensity", ...signals]) {
      expect(columns[name]).toEqual(columns[name].map((_, row) => events[row][name] ?? Number.NaN));
    }
    const gaps = events.filter(
      (event, row) =>
        event.learner === events[row - 1]?.learner &&
        event.time - events[row - 1].time > 25 * 60_000,
    );
    expect(gaps).toHaveLength(60 * (platform.usual.sessions - 1));
    for (const { prerequisite, skill } of platform.prerequisites) {
      expect(platform.skills.indexOf(prerequisite)).toBeLessThan(platform.skills.indexOf(skill));
    }
  });

  test("have true propensities: each action's inverse weights average 1", () => {
    const { action, propensity, length } = simulateEvents(tutoring, { learners: 500 });
    expect(action.values).toHaveLength(12);
    action.values.forEach((_, code) => {
      const weights = propensity.map((chance, row) =>
        action.codes[row] === code ? 1 / chance : 0,
      );
      expect(Math.abs(sum(weights) / length - 1)).toBeLessThan(0.08);
    });
    const plain = simulateEvents(tutoring, { learners: 1, propensities: false });
    expect([plain.action, plain.propensity]).toEqual([undefined, undefined]);
  });
});

describe("learners", () => {
  const gainFrom = (group, item, eventType?) =>
    mean(group.map((learner) => learner.expectedGain(item, eventType)));
  function practise(learner, skill, items) {
    for (let step = 0; step < items; step++)
      learner.respond({ item: `${skill}-${1 + (step % 21)}` });
  }

  test("answer easy items best, and learn most between the extremes", () => {
    const items = ["number_1-1", "number_1-7", "number_1-21"];
    const group = learners(tutoring, 400).filter((learner) => learner.mastery()[0] > 0.5);
    const [easy, middling, hard] = items.map((item) =>
      mean(group.map((learner) => learner.twin(1).respond({ item }).outcome ?? 0)),
    );
    expect(easy).toBeGreaterThan(middling);
    expect(middling).toBeGreaterThan(hard);
    expect(gainFrom(group, items[1])).toBeGreaterThan(gainFrom(group, items[0]));
    expect(gainFrom(group, items[1])).toBeGreaterThan(gainFrom(group, items[2]));
  });

  test("learn faster after a prerequisite, and forget part of what they learned", () => {
    const group = learners(tutoring, 50);
    const before = gainFrom(group, "number_2-4");
    const atStart = mean(group.map((learner) => learner.totalSkill()));
    for (const learner of group) practise(learner, "number_1", 21);
    expect(gainFrom(group, "number_2-4")).toBeGreaterThan(2 * before);
    const learned = mean(group.map((learner) => learner.totalSkill())) - atStart;
    for (const learner of group) learner.nextSession(1000);
    expect(mean(group.map((learner) => learner.totalSkill())) - atStart).toBeCloseTo(
      0.4 * learned,
      6,
    );
  });

  test("gain from examples as novices, and from attempts later", () => {
    const advantage = (keep) => {
      const group = learners(tutoring, 400).filter((learner) => keep(learner.mastery()[0]));
      return gainFrom(group, "number_1-10", "worked_example") / gainFrom(group, "number_1-10");
    };
    expect(advantage((mastery) => mastery < 0.2)).toBeGreaterThan(1);
    expect(advantage((mastery) => mastery > 0.6)).toBeLessThan(1);
  });

  test("gain, on average, what expectedGain says", () => {
    const learner = SimulatedLearner.create(english, 4);
    const item = english.catalog.at(-1).id;
    const gains = Array.from({ length: 3000 }, (_, seed) => {
      const twin = learner.twin(seed);
      twin.respond({ item });
      return sum(twin.mastery()) - sum(learner.mastery());
    });
    expect(mean(gains) / learner.expectedGain(item)).toBeCloseTo(1, 1);
  });

  test("refuse what the platform does not have", () => {
    const [learner] = learners(tutoring, 1);
    expect(() => learner.respond({ item: "__proto__" })).toThrow('no item "__proto__"');
    expect(() => learner.respond({ action: "dance" })).toThrow("Choose from same_easier");
    expect(() => learner.respond({ item: "number_1-1", eventType: "song" })).toThrow("event type");
  });
});

describe("rollouts", () => {
  const cohort = { learners: 400, sessions: 2 };

  test("start where the log's sessions do, and find no gain in the logger itself", async () => {
    const [history] = simulateHistories(tutoring, cohort);
    const seen = [];
    const scores = {
      known(earlier) {
        seen.push(earlier);
        return earlier.length;
      },
    };
    const result = await compareWithLogger(tutoring, tutoring.logger, { ...cohort, scores });
    const second = seen.find((earlier) => earlier[0]?.learner === "s0");
    expect(second).toEqual(history.slice(0, second.length));
    expect(history[second.length].time - second.at(-1).time).toBeGreaterThan(3_600_000);
    expect(result.known.difference).toBe(0);
    expect(result.skillGain.logger).toBeGreaterThan(1);
    expect(Math.abs(result.skillGain.difference)).toBeLessThan(3 * result.skillGain.standardError);
  });

  test.each(["same_harder", "instruction"])(
    "only %s drives learners away, and teaches less",
    async (action) => {
      const { steps, skillGain } = await compareWithLogger(tutoring, always({ action }), cohort);
      expect(steps.difference).toBeLessThan(-4 * steps.standardError);
      expect(skillGain.difference).toBeLessThan(-4 * skillGain.standardError);
    },
  );

  test("where no choice matters, twins answer and leave alike whatever they are given", async () => {
    const platform = tutoringPlatform({ choicesMatter: false });
    const scores = {
      hints: (_, events) => sum(events.map((event) => event.hints ?? 0)),
      right: (_, events) => sum(events.map((event) => event.outcome ?? 0)),
    };
    const [easy, hard] = await Promise.all(
      ["number_1-1", "statistics_5-21"].map((item) =>
        compareWithLogger(platform, always({ item }), { ...cohort, scores }),
      ),
    );
    expect(easy).toEqual(hard);
    expect([easy.steps.difference, easy.steps.standardError, easy.skillGain.tutor]).toEqual([
      0, 0, 0,
    ]);
  });

  test("standard errors match the spread between cohorts", async () => {
    const results = [];
    for (let seed = 0; seed < 40; seed++) {
      const options = { learners: 25, sessions: 3, horizon: 5, seed };
      results.push(
        (await compareWithLogger(tutoring, always({ action: "new_same" }), options)).skillGain,
      );
    }
    const centre = mean(results.map(({ difference }) => difference));
    const spread = Math.sqrt(mean(results.map(({ difference }) => (difference - centre) ** 2)));
    const ratio = mean(results.map(({ standardError }) => standardError)) / spread;
    expect(Math.abs(ratio - 1)).toBeLessThan(0.3);
  });
});

test("the environment shows only events, replays from a seed, and ends", () => {
  const environment = new PlatformEnvironment(english, { horizon: 3 });
  const play = (seed) => {
    const first = environment.reset({ seed });
    const steps = [environment.step(0)];
    while (!steps.at(-1).terminated && !steps.at(-1).truncated)
      steps.push(environment.step(steps.length));
    return { first, steps };
  };
  const { first, steps } = play(5);
  expect(play(5)).toEqual({ first, steps });
  expect(Object.keys(first)).toEqual(["history", "time"]);
  expect(steps.at(-1).observation.history).toHaveLength(first.history.length + steps.length);
  expect(steps[0].reward).toBe(steps[0].observation.history.at(-1).outcome);
  expect(() => environment.step(0)).toThrow("reset()");
});
