import type { AbilityParameters } from "./ability.ts";
import type { Replay } from "./replay.ts";

/**
 * The z-score of answers rising above what `model` predicts as learners go on, whatever the skill.
 * Each item is compared only with itself, and only at first sight, so that neither the order of a
 * course nor remembering an answer can pass for growth. `difficulties` has one for each event.
 */
export function growthScore(
  replay: Replay,
  model: AbilityParameters,
  difficulties: Float64Array,
): number {
  const success = new Float64Array(difficulties.length);
  replay.run(model, difficulties, success);
  const items = new Map<number, Sums>();
  for (const [event, position] of replay.firstSights()) {
    const sums = items.get(replay.items[event]) ?? new Sums();
    items.set(replay.items[event], sums);
    const lateness = Math.log1p(position);
    const variance = success[event] * (1 - success[event]);
    const surprise = replay.outcomes[event] - success[event];
    sums.weight += variance;
    sums.lateness += variance * lateness;
    sums.squares += variance * lateness * lateness;
    sums.surprise += surprise;
    sums.products += surprise * lateness;
  }
  let [score, information] = [0, 0];
  for (const { weight, lateness, squares, surprise, products } of items.values()) {
    score += products - (surprise * lateness) / weight;
    information += squares - (lateness * lateness) / weight;
  }
  return information > 1e-6 ? score / Math.sqrt(information) : 0;
}

/** One item's sums. Those of lateness are weighted by each answer's variance. */
class Sums {
  weight = 0;
  lateness = 0;
  squares = 0;
  surprise = 0;
  products = 0;
}
