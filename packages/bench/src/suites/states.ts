/** `pnpm bench states [SHAPE] [EVENTS]`: from columns to states, on logs of awkward shapes. */
import { type EventColumns, Random, type TextColumn } from "@lp/core";
import { prepareEvents } from "@lp/pipeline";
import { time } from "../timing.ts";

interface Shape {
  history: number;
  items: number;
  skills?: number;
  untimed?: boolean;
  shuffled?: boolean;
}

const shapes: Record<string, Shape> = {
  ordinary: { history: 180, items: 600, skills: 30 },
  shuffled: { history: 180, items: 600, skills: 30, shuffled: true },
  "one-event-learners": { history: 1, items: 600, skills: 30 },
  "one-learner": { history: Infinity, items: 600, skills: 30 },
  "many-items": { history: 180, items: 20_000, skills: 1000 },
  "no-skills-or-times": { history: 180, items: 20_000, untimed: true },
};

/** Learners who walk through the items with now and then a jump, and answer by chance. */
function makeLog(
  { history, items, skills, untimed, shuffled }: Shape,
  length: number,
): EventColumns {
  const random = Random.fromSeed(1);
  const order = new Int32Array(length).map((_, row) => row);
  if (shuffled) random.shuffle(order);
  const text = (count: number, code: (row: number) => number): TextColumn => ({
    codes: order.map(code),
    values: Array.from({ length: count }, (_, index) => `v${index}`),
  });
  let place = 0;
  const item = order.map(() => {
    place = random.uniform() < 0.1 ? random.integer(items) : (place + 1) % items;
    return place;
  });
  const minutes = (row: number): number => row + 1440 * Math.floor(row / 23);
  return {
    length,
    learner: text(Math.ceil(length / history) || 1, (row) => Math.floor(row / history)),
    item: text(items, (row) => item[row]),
    skills: skills ? text(skills, (row) => Math.floor((item[row] * skills) / items)) : undefined,
    outcome: Float32Array.from(order, (row) =>
      Number(random.uniform() < 0.4 + (item[row] % 5) / 10),
    ),
    time: untimed ? undefined : Float64Array.from(order, (row) => 60_000 * minutes(row)),
  };
}

const [only = "all", events = "1000000"] = process.argv.slice(2);
for (const [name, shape] of Object.entries(shapes)) {
  if (only !== "all" && only !== name) continue;
  const columns = makeLog(shape, Number(events));
  const seconds = (await time(() => prepareEvents(columns), 1, 0)) / 1000;
  const memory = (process.resourceUsage().maxRSS * 1024) / 1e9;
  console.log(
    `${name.padEnd(20)}${seconds.toFixed(2)} s, peak memory so far ${memory.toFixed(2)} GB`,
  );
}
