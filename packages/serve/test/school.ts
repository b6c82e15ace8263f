import { Random } from "@lp/core";
import { start } from "./setup.ts";

/** A course in which the choice matters a great deal, so that a few learners can show it. */
export const course = {
  catalog: Array.from({ length: 24 }, (_, n) => ({
    id: `item-${n}`,
    skills: ["fractions"],
    type: n < 8 ? "worked_example" : "exercise",
  })),
  prerequisites: [],
};

/** Does six items. A worked example teaches a great deal, unless it follows another; practice, little. */
export function pupil(number) {
  const random = Random.fromSeed(number, "pupil");
  let [ability, steps, last] = [random.normal(-1.5, 0.3), 0, ""];
  return {
    id: `p${number}`,
    time: start + number * 3_600_000,
    left: false,
    totalSkill: () => ability,
    respond({ eventType }) {
      const example = eventType === "worked_example";
      const outcome = example ? undefined : Number(random.uniform() < 1 / (1 + Math.exp(-ability)));
      ability += example && last !== eventType ? 1.2 : 0.02;
      last = eventType;
      this.time += 30_000;
      this.left = ++steps === 6;
      return { outcome };
    },
  };
}
