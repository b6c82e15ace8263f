import { mean, Random } from "@lp/core";
import { expect, test } from "vitest";
import { cleanEvents, encodeSessions, fitEncoding, parts, splitLearners } from "../src/index.ts";
import { encode, everyone, trueDifficulty, world } from "./helpers.ts";

test("known difficulties, guessing and learning are recovered", () => {
  const { encoding } = encode(world({ learners: 700, learning: 0.1, guess: 0.2 }));
  // Guessing and the scale of difficulty trade off, so they are judged by the chances that they give.
  const chance = (difficulty, guess, slip) =>
    guess + (1 - guess - slip) / (1 + Math.exp(difficulty));
  const { guess, slip } = encoding.ability;
  const errors = encoding.items.map(
    ({ id, difficulty }) =>
      chance(difficulty, guess, slip) - chance(trueDifficulty(Number(id.slice(1))), 0.2, 0),
  );
  expect(Math.sqrt(mean(errors.map((error) => error ** 2)))).toBeLessThan(0.04);
  expect(Math.abs(encoding.ability.guess - 0.2)).toBeLessThan(0.1);
  expect(Math.abs(encoding.ability.attemptRate - 0.1)).toBeLessThan(0.06);
});

test.each([1, 2, 3])("where nobody learns, nothing is credited as taught (seed %i)", (seed) => {
  const { steps } = encode(world({ learners: 120, guess: 0.2, seed }));
  expect(steps.filter((step) => step.taught !== 0)).toEqual([]);
});

test("with few answers to each item, items rated easy earn nothing, in training or out of it", () => {
  const events = world({ learners: 400, items: 2400, guess: 0.2 });
  const log = cleanEvents(events);
  const { encoding, optimism } = fitEncoding(log);
  const { reward } = encodeSessions(log, encoding, {
    optimism,
    reward: (step) => step.outcome - step.expected,
  }).log;
  const part = splitLearners(events.map((event) => event.learner));
  const rated = new Map(
    encoding.items.map((item) => [item.id, item.difficulty - encoding.difficulty.mean]),
  );
  for (const training of [true, false]) {
    for (const sign of [-1, 1]) {
      const chosen = reward.filter(
        (_, row) =>
          (part[row] === parts.train) === training && sign * rated.get(events[row].item) > 0.25,
      );
      expect(Math.abs(mean(chosen))).toBeLessThan(0.035);
    }
  }
});

test("renaming learners and shuffling rows leave the encoding as it was, with no learner in it", () => {
  const events = world({ learning: 0.2 });
  const renamed = events.map((event) => ({ ...event, learner: `person-${event.learner}` }));
  const fit = (list) => fitEncoding(cleanEvents(list), everyone).encoding;
  const other = fit(Random.fromSeed(1).shuffle(renamed));
  expect(other).toEqual(fit(events));
  expect(JSON.stringify(other)).not.toContain("person");
  expect(JSON.parse(JSON.stringify(other))).toStrictEqual(other);
});

test("validation and test learners have no effect on the encoding", () => {
  const events = world({});
  const changed = events.map((event) =>
    splitLearners([event.learner])[0] === parts.train
      ? event
      : { ...event, item: `${event.item}x`, outcome: 1, eventType: "video" },
  );
  expect(fitEncoding(cleanEvents(changed)).encoding).toEqual(
    fitEncoding(cleanEvents(events)).encoding,
  );
});

test("the catalog's difficulty places an item that nobody has answered", () => {
  const listed = (index) => ({
    id: `i${index}`,
    skills: [`k${Math.floor(index / 8) % 4}`],
    difficulty: 100 + 10 * (index % 8),
  });
  const { items } = encode(world({ learners: 150 }), {
    catalog: Array.from({ length: 40 }, (_, index) => listed(index)),
  }).encoding;
  const of = (id) => items.find((item) => item.id === id).difficulty;
  expect(Math.abs(of("i39") - of("i32") - 3.5)).toBeLessThan(0.8);
});

test("with no skills to go by, growth at new items shows learning, and its absence none", () => {
  const shows = (learning) => {
    const events = world({ learners: 150, learning }).map(({ skills, ...event }) => event);
    return fitEncoding(cleanEvents(events), everyone).encoding.showsLearning;
  };
  expect([shows(0), shows(0.15)]).toEqual([false, true]);
});
