import { Random } from "@lp/core";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanEvents, encodeSessions, LiveEncoder } from "../src/index.ts";
import { encode, minute, world } from "./helpers.ts";

const types = [
  "attempt",
  "attempt",
  "hinted_item",
  "worked_example",
  "instruction",
  "hint",
  "login",
];
const random = Random.fromSeed(3);
const training = world({ learners: 150, learning: 0.15 }).map((event, index) => ({
  ...event,
  eventType: index % 3 ? "attempt" : types[random.integer(6)],
  timeOnTask: 5 + 100 * random.uniform(),
  course: event.skills[0] === "k3" ? "b" : "a",
}));
const { encoding } = encode(training, { eventTypes: { login: "other" } });
const saved = JSON.parse(JSON.stringify(encoding));

const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const anyEvent = fc.record({
  item: fc.constantFrom("i0", "i7", "i9", "i20", "i31", "new", "__proto__", ""),
  skills: maybe(fc.subarray(["k0", "k1", "unheard"])),
  outcome: maybe(fc.constantFrom(0, 0.3, 1)),
  eventType: maybe(fc.constantFrom(...types, "strange")),
  timeOnTask: maybe(fc.double({ min: -1, max: 1e4, noNaN: true })),
  hints: maybe(fc.constantFrom(0, 0, 3)),
  course: maybe(fc.constantFrom("a", "a", "a", "b", "c")),
  pause: fc.constantFrom(0, 1, 2, 25, 26, 5000),
});
const anyHistory = fc.array(anyEvent, { maxLength: 40, size: "max" }).map((rows) => {
  let time = 0;
  return [...rows, { item: "i1", pause: 99 }].map(({ pause, ...row }) => {
    time += pause * minute;
    return { ...row, learner: "a", time };
  });
});

test("events fed one by one to a reloaded encoding give the whole log's states, masks and steps", () => {
  const encoder = new LiveEncoder(saved);
  fc.assert(
    fc.property(anyHistory, (events) => {
      const steps = [];
      const { log } = encodeSessions(cleanEvents(events), encoding, {
        reward: (step) => steps.push(step),
      });
      const memory = encoder.recall();
      let step = 0;
      for (const event of events) {
        encoder.situation(memory, { time: event.time + 1e9, course: "b", allowed: ["i3"] }); // Never taken up.
        const situation = encoder.situation(memory, event);
        const action = situation.actionOf(event);
        const outcome = encoder.observe(memory, event);
        if (!outcome) continue;
        expect(situation.state.every(Number.isFinite)).toBe(true);
        expect(situation.state.join()).toBe(log.state.subarray(32 * step, 32 * step + 32).join());
        expect(action).toBe(log.action[step]);
        expect(situation.mask.with(action, 1).join()).toBe(
          log.mask.subarray(12 * step, 12 * step + 12).join(),
        );
        expect(outcome).toEqual({ ...steps[step++], continued: true });
      }
      expect(step).toBe(log.action.length);
    }),
  );
});

test("a state knows nothing of its own event, nor of how long that took, nor of later ones", () => {
  const events = training
    .slice(0, 30)
    .map((event, index) => ({ ...event, course: "a", time: index * minute }));
  const changed = events.map((event, index) =>
    index < 20
      ? event
      : {
          ...event,
          item: `i${index}`,
          outcome: 1 - event.outcome,
          eventType: "instruction",
          hints: 4,
          timeOnTask: 600,
          time: event.time + 10 * minute,
        },
  );
  const [before, after] = [events, changed].map(
    (list) => encodeSessions(cleanEvents(list), encoding).log,
  );
  const known = encodeSessions(cleanEvents(events.slice(0, 20)), encoding).log.state.length + 32;
  expect(after.state.subarray(0, known)).toEqual(before.state.subarray(0, known));
  expect(after.state.subarray(known, known + 32)).not.toEqual(
    before.state.subarray(known, known + 32),
  );
});

test("an action is unmasked just where it has an item, and each such item is that action", () => {
  const encoder = new LiveEncoder(saved, [...encoding.items, { id: "new", skills: ["unheard"] }]);
  const ids = [...encoding.items.map((item) => item.id), "new"];
  fc.assert(
    fc.property(anyHistory, maybe(fc.subarray(ids)), (events, allowed) => {
      const situation = encoder.situation(encoder.recall(events), { allowed, course: "a" });
      const offered = (allowed ?? ids).flatMap((id) => {
        const { kinds = ["attempt"], courses = [] } =
          encoding.items.find((item) => item.id === id) ?? {};
        return allowed || !courses.includes("b")
          ? kinds.map((eventType) => ({ item: id, eventType }))
          : [];
      });
      situation.mask.forEach((open, action) => {
        const fitting = offered.filter(
          (choice) => encoding.logged[action] && situation.actionOf(choice) === action,
        );
        const items = situation.items(action);
        expect(open).toBe(Number(fitting.length > 0));
        expect(items.map(({ item }) => item).sort()).toEqual(
          fitting.map(({ item }) => item).sort(),
        );
        if (!open) return;
        expect(items.reduce((sum, item) => sum + item.probability, 0)).toBeCloseTo(1, 9);
        expect(items).toContainEqual(situation.drawItem(action, random));
      });
    }),
    { numRuns: 40 },
  );
});

test("the item rule learns how the log chose: here, new skills in a fixed order", () => {
  const events = Array.from({ length: 60 * 20 }, (_, index) => {
    const skill = Math.floor((index % 20) / 2);
    return {
      learner: `l${Math.floor(index / 20)}`,
      item: `${(skill * 7) % 10}-${random.integer(4)}`,
      skills: [`k${(skill * 7) % 10}`],
      outcome: index % 2,
      time: index * minute,
    };
  });
  const encoder = new LiveEncoder(encode(events).encoding);
  const situation = encoder.situation(encoder.recall(events.slice(0, 6)));
  const next = situation
    .items(situation.actionOf(events[6]))
    .filter(({ item }) => item.startsWith("1-"));
  expect(next.reduce((sum, item) => sum + item.probability, 0)).toBeGreaterThan(0.95);
});
