import type { Random } from "@lp/core";
import { concepts, difficulties, neighbours, prerequisites, spread } from "./structure.ts";

/** The hidden truth about a KSS learner. */
export interface KssLearner {
  /** θ, at most 5. */
  abilities: number[];
  targets: readonly number[];
  /** ℓ, the concept last studied with effect, or −1. */
  last: number;
}

export interface KssRecord {
  concept: number;
  correct: boolean;
}

export function drawLearner(random: Random): KssLearner {
  const abilities = concepts.map((concept) => -random.integer(4) - 0.1 * concept);
  const targets = random.shuffle([...concepts]).slice(0, 3 + random.integer(8));
  return { abilities, targets, last: -1 };
}

function successChance({ abilities }: KssLearner, concept: number): number {
  return 0.25 + 0.75 / (1 + Math.exp(-8.5 * (abilities[concept] - difficulties[concept])));
}

export function passes(learner: KssLearner, concept: number): boolean {
  return successChance(learner, concept) >= 0.5;
}

export function takesEffect(last: number, concept: number): boolean {
  return last < 0 || neighbours[last].includes(concept);
}

/** Studies a concept, unless the gate voids that, and then answers its item. */
export function study(learner: KssLearner, concept: number): KssRecord {
  const { abilities } = learner;
  if (takesEffect(learner.last, concept)) {
    learner.last = concept;
    const lacking = prerequisites[concept].reduce((sum, one) => sum + 5 - abilities[one], 0);
    const growth = 0.5 * (5 - abilities[concept]) * Math.exp(-lacking);
    for (const other of concepts) {
      abilities[other] = Math.min(5, abilities[other] + growth * spread[concept][other]);
    }
  }
  return { concept, correct: passes(learner, concept) };
}

const historyLength = 20;

/** Lets a new learner study alone, and returns the history that a recommender is shown. */
export function warmUp(learner: KssLearner, scan: readonly number[], random: Random): KssRecord[] {
  const history: KssRecord[] = [];
  while (history.length < historyLength) {
    const latest = history.at(-1);
    let next: number | undefined;
    if (latest?.correct && history.slice(-3).some(({ concept }) => concept !== latest.concept)) {
      if (history.length < historyLength - 1) history.push(study(learner, latest.concept));
      next = learner.last;
    } else if (latest && !latest.correct && random.uniform() < 0.7) {
      next = latest.concept;
    } else if (random.uniform() < 0.9) {
      next = scan.find((concept) => successChance(learner, concept) < 0.6);
    } else {
      next = random.integer(concepts.length);
    }
    if (next === undefined) break;
    history.push(study(learner, next));
  }
  return history;
}
