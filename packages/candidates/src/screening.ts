import { checkNumber, OptionError } from "@lp/core";
import type { Curriculum } from "./curriculum.ts";
import type { LearnerState } from "./learner.ts";
import { countAt } from "./lists.ts";
import { exposureIntensity, itemLearnability, itemMastery } from "./measures.ts";
import type { CandidateRules } from "./rules.ts";

/** The rules of Table 3 that give way when nothing passes them. */
export type SoftRule = "difficulty" | "quality" | "exposure";

/** Table 3 and eq. 15 for one learner at one moment. Selection and its reasons both rest on it. */
export class Screening {
  /** The unmastered skills of the goal, and the unmastered skills that lead to them. */
  readonly needed: number[] = [];
  /** For each needed skill, the skill that it leads to, or itself in the goal; otherwise −1. */
  readonly leadsTo: number[];
  /** Whether the goal is met. */
  readonly complete: boolean;

  constructor(
    readonly curriculum: Curriculum,
    readonly learner: LearnerState,
    readonly rules: CandidateRules,
  ) {
    checkLearner(curriculum, learner);
    const { skillItems, requirements, graph } = curriculum;
    this.leadsTo = new Array<number>(graph.skills.length).fill(-1);
    if (learner.goal?.length) {
      for (const skill of learner.goal) this.need(skill, skill);
      for (const skill of this.needed) {
        for (let at = requirements.offsets[skill]; at < requirements.offsets[skill + 1]; at++) {
          this.need(requirements.values[at], skill);
        }
        this.needWayIn(skill);
      }
    } else {
      for (let skill = 0; skill < graph.skills.length; skill++) {
        if (countAt(skillItems, skill) > 0) this.need(skill, skill);
      }
    }
    this.complete = this.needed.length === 0 && curriculum.itemSkills.values.length > 0;
  }

  private need(skill: number, leadsTo: number): void {
    if (this.leadsTo[skill] >= 0 || this.learner.mastery[skill] >= this.rules.masteredAt) return;
    this.leadsTo[skill] = leadsTo;
    this.needed.push(skill);
  }

  /** Where other skills lock every item of an open skill, what those wait for is needed too. */
  private needWayIn(skill: number): void {
    if (this.skillLock(skill) >= 0) return;
    const { offsets, values } = this.curriculum.skillItems;
    const locks: number[] = [];
    for (let at = offsets[skill]; at < offsets[skill + 1]; at++) {
      if (!this.allows(values[at])) continue;
      const lock = this.lock(values[at]);
      if (lock < 0) return;
      locks.push(lock);
    }
    for (const lock of locks) this.need(lock, skill);
  }

  /** Whether the item is among the allowed ones, and not withheld. */
  allows(item: number): boolean {
    return (this.learner.allowed?.has(item) ?? true) && !this.isWithheld(item);
  }

  /** Whether any of the item's skills is held back. */
  isWithheld(item: number): boolean {
    const { withholds } = this.learner;
    if (!withholds) return false;
    const { offsets, values } = this.curriculum.itemSkills;
    for (let at = offsets[item]; at < offsets[item + 1]; at++) {
      if (withholds(values[at])) return true;
    }
    return false;
  }

  /** A prerequisite that locks `skill` in `item` or, with no item, in all of them; otherwise −1. */
  skillLock(skill: number, item = -1): number {
    const { requirements, taughtWithDependents } = this.curriculum;
    for (let at = requirements.offsets[skill]; at < requirements.offsets[skill + 1]; at++) {
      const required = requirements.values[at];
      if (this.learner.mastery[required] >= this.rules.unlockAt) continue;
      const excused = taughtWithDependents[required] && (item < 0 || this.teaches(item, required));
      if (!excused) return required;
    }
    return -1;
  }

  private teaches(item: number, skill: number): boolean {
    const { items, graph } = this.curriculum;
    return items[item].skills.includes(graph.skills[skill]);
  }

  /** Whether the item may be offered at all: it is allowed, and not locked. */
  isOpen(item: number): boolean {
    return this.allows(item) && this.lock(item) < 0;
  }

  /** A prerequisite that locks any of the item's skills, or −1. */
  lock(item: number): number {
    const { offsets, values } = this.curriculum.itemSkills;
    for (let at = offsets[item]; at < offsets[item + 1]; at++) {
      const lock = this.skillLock(values[at], item);
      if (lock >= 0) return lock;
    }
    return -1;
  }

  /** The item's first needed skill, or −1. */
  neededSkill(item: number): number {
    const { offsets, values } = this.curriculum.itemSkills;
    for (let at = offsets[item]; at < offsets[item + 1]; at++) {
      if (this.leadsTo[values[at]] >= 0) return values[at];
    }
    return -1;
  }

  /** How often the item has been shown. */
  exposures(item: number): number {
    return this.learner.exposures?.get(item) ?? 0;
  }

  /** p − ρ */
  gap(item: number): number {
    const { curriculum, learner } = this;
    return itemMastery(curriculum, learner.mastery, item) - curriculum.difficulty[item];
  }

  /** The first rule on difficulty, quality or exposure that the item breaks. */
  brokenRule(item: number): SoftRule | undefined {
    if (Math.abs(this.gap(item)) > this.rules.maxDifficultyGap) return "difficulty";
    if (this.curriculum.quality[item] < this.rules.minQuality) return "quality";
    return this.exposures(item) >= this.rules.maxExposures ? "exposure" : undefined;
  }

  /** Eq. 15: G = χ (1 − |p − ρ|) + β ḡ − δ o. Give χ where it is already known. */
  score(
    item: number,
    learnable: number = itemLearnability(this.curriculum, this.learner.mastery, item),
  ): number {
    const { curriculum, rules } = this;
    return (
      learnable * (1 - Math.abs(this.gap(item))) +
      rules.ratingWeight * curriculum.rating[item] -
      rules.exposureWeight * exposureIntensity(this.exposures(item))
    );
  }
}

function checkLearner({ graph: { skills } }: Curriculum, { mastery, goal }: LearnerState): void {
  if (mastery.length !== skills.length) {
    const problem = `mastery has ${mastery.length} values, but the curriculum has ${skills.length} skills`;
    throw new OptionError(`${problem}. Give one for each of graph.skills, or use describeLearner.`);
  }
  for (let skill = 0; skill < skills.length; skill++) {
    if (mastery[skill] >= 0 && mastery[skill] <= 1) continue;
    const name = `The mastery of ${JSON.stringify(skills[skill])}`;
    checkNumber(name, mastery[skill], { min: 0, max: 1 });
  }
  for (const skill of goal ?? []) {
    checkNumber("A goal's skill number", skill, { integer: true, min: 0, below: skills.length });
  }
}
