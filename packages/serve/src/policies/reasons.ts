import { listAt, type Screening } from "@lp/candidates";
import { percent } from "@lp/core";
import type { Course } from "./course.ts";
import { type Progress, weakestSkill } from "./progress.ts";

/** Says what an item is for: the skill `aimedAt`, or else its weakest, and any change in difficulty. */
export function explain(
  { curriculum, levels }: Course,
  { leadsTo }: Screening,
  progress: Progress,
  id: string,
  aimedAt?: number,
): string[] {
  const { skills } = curriculum.graph;
  const item = curriculum.itemNumbers.get(id) as number;
  const skill = aimedAt ?? weakestSkill(listAt(curriculum.itemSkills, item), progress);
  let verb = progress.practice.has(skill) ? "reviews" : "introduces";
  if (skill === progress.skill) verb = "stays with";
  const later = leadsTo[skill];
  const purpose = later >= 0 && later !== skill ? `, which comes before ${skills[later]}` : "";
  // Before a skill is met, its mastery is only the prior, which is no fact about the learner.
  const level = progress.practice.has(skill)
    ? ` (mastery ${percent(progress.mastery[skill])})`
    : "";
  const reasons = [`It ${verb} ${skills[skill]}${level}${purpose}.`];
  const shift = progress.item < 0 ? 0 : levels[item] - levels[progress.item];
  if (shift !== 0) reasons.push(`It is ${shift < 0 ? "easier" : "harder"} than the last item.`);
  return reasons;
}
