import { checkNumber, OptionError } from "@lp/core";
import type { Curriculum } from "./curriculum.ts";
import { listAt } from "./lists.ts";

/** What is known of one learner, by the curriculum's numbers for skills and items. */
export interface LearnerState {
  /** `[skills]`: p, from 0 to 1. */
  mastery: ArrayLike<number>;
  /** How often each item has been shown. */
  exposures?: ReadonlyMap<number, number>;
  /** The skills to reach. @defaultValue if absent or empty, every skill that an item teaches */
  goal?: readonly number[];
  /** The only items that may be offered, as a set or a test. @defaultValue all */
  allowed?: Pick<ReadonlySet<number>, "has">;
  /** Says whether a skill is held back for now, and so every item that teaches it. @defaultValue none is */
  withholds?: (skill: number) => boolean;
}

/** A state that {@link recordAnswer} can keep up to date. */
export interface TrackedLearner extends LearnerState {
  mastery: Float64Array;
  exposures: Map<number, number>;
  allowed?: ReadonlySet<number>;
}

type ByName = ReadonlyMap<string, number> | Readonly<Record<string, number>>;

/** {@link LearnerState}, by name. */
export interface LearnerDescription {
  mastery?: ByName;
  /** The mastery of skills that `mastery` leaves out. @defaultValue 0.2 */
  prior?: number;
  exposures?: ByName;
  goal?: readonly string[];
  allowed?: Iterable<string>;
}

/** Turns names into the curriculum's numbers. With no description, it gives a new learner. */
export function describeLearner(
  curriculum: Curriculum,
  description: LearnerDescription = {},
): TrackedLearner {
  const skill = (name: string): number => numberOf(curriculum.graph.skillNumbers, name, "skill");
  const item = (id: string): number => numberOf(curriculum.itemNumbers, id, "item");
  const entries = (values: ByName = {}): [string, number][] =>
    values instanceof Map ? [...values] : Object.entries(values);

  const prior = checkNumber("prior", description.prior ?? 0.2, { min: 0, max: 1 });
  const mastery = new Float64Array(curriculum.graph.skills.length).fill(prior);
  for (const [name, value] of entries(description.mastery)) mastery[skill(name)] = value;
  const exposures = entries(description.exposures).map(([id, count]): [number, number] => [
    item(id),
    checkNumber(`The exposures of ${JSON.stringify(id)}`, count, { min: 0 }),
  ]);
  return {
    mastery,
    exposures: new Map(exposures),
    goal: description.goal?.map(skill),
    allowed: description.allowed && new Set(Array.from(description.allowed, item)),
  };
}

function numberOf(numbers: ReadonlyMap<string, number>, name: string, kind: string): number {
  const number = numbers.get(name);
  if (number !== undefined) return number;
  const example = nearestName(numbers.keys(), name);
  const hint =
    example === undefined ? "" : ` Use one of its own, such as ${JSON.stringify(example)}.`;
  throw new OptionError(`The curriculum has no ${kind} ${JSON.stringify(name)}.${hint}`);
}

/** The first of `names` that opens most like `name`, whatever the case. */
function nearestName(names: Iterable<string>, name: string): string | undefined {
  const wanted = String(name).toLowerCase();
  let best: { name?: string; shared: number } = { shared: -1 };
  for (const other of names) {
    const letters = other.toLowerCase();
    let shared = 0;
    while (shared < wanted.length && letters[shared] === wanted[shared]) shared++;
    if (shared > best.shared) best = { name: other, shared };
  }
  return best.name;
}

const [guess, slip, learn] = [0.25, 0.1, 0.1];

/**
 * Counts an exposure and, for use before any model is trained, updates the item's skills by
 * Bayesian knowledge tracing (Corbett & Anderson 1995) with guess 0.25, slip 0.1 and learning 0.1.
 * `outcome` runs from 0 to 1; leave it out where nothing was assessed.
 */
export function recordAnswer(
  curriculum: Curriculum,
  learner: TrackedLearner,
  item: number,
  outcome?: number,
): void {
  checkNumber("item", item, { integer: true, min: 0, below: curriculum.items.length });
  if (outcome !== undefined) checkNumber("outcome", outcome, { min: 0, max: 1 });
  learner.exposures.set(item, (learner.exposures.get(item) ?? 0) + 1);
  if (outcome === undefined) return;
  for (const skill of listAt(curriculum.itemSkills, item)) {
    const prior = learner.mastery[skill];
    const ifKnown = prior * (1 - slip) ** outcome * slip ** (1 - outcome);
    const ifNot = (1 - prior) * guess ** outcome * (1 - guess) ** (1 - outcome);
    const posterior = ifKnown / (ifKnown + ifNot);
    // Certainty could never be undone, however many wrong answers followed.
    learner.mastery[skill] = Math.min(0.99, posterior + (1 - posterior) * learn);
  }
}
