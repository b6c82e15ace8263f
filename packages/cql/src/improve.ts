/** What is known about each action in some states. Every array is `[rows, actions]`. */
export interface Assessment {
  rows: number;
  /** The logging policy's estimated probabilities; 0 for masked and never-logged actions. */
  behavior: Float32Array;
  /** The ensemble's mean Q, in standard deviations of the reward. */
  value: Float32Array;
  /** The members' standard deviation about the action's advantage, in the same unit. */
  uncertainty: Float32Array;
  supported: Uint8Array;
}

/** How a policy is derived from an {@link Assessment}. */
export interface Improvement {
  /** β: 0 is the logging policy, and the greater it is the nearer the policy is to greedy. */
  sharpness: number;
  /** Actions with more uncertainty are pruned. */
  uncertaintyThreshold: number;
  /** The share of probability that always follows the logging policy. */
  exploration: number;
}

/** A policy's probabilities, and what the safety rules did to them. */
export interface Decisions {
  /** `[rows, actions]` */
  probabilities: Float32Array;
  /** `[rows]`: 1 where the action with the highest Q was unsupported or too uncertain. */
  pruned: Uint8Array;
  /** `[rows]`: 1 where no action was left, so that the logging policy decides. */
  fallback: Uint8Array;
}

/**
 * Step 8 of Algorithm 1, made stochastic: π(a|s) ∝ μ(a|s)·exp(β·Q(s,a)) among the actions that are
 * supported and certain enough. The others may lose probability, and never gain any.
 *
 * Of all policies at a given divergence from μ this has the greatest expected Q, so it spends the
 * importance weights' variance only where there is something to gain.
 */
export function improve(
  assessment: Assessment,
  { sharpness, uncertaintyThreshold, exploration }: Improvement,
): Decisions {
  const { rows, behavior, value, uncertainty, supported } = assessment;
  const actionCount = behavior.length / rows;
  const probabilities = behavior.slice();
  const pruned = new Uint8Array(rows);
  const fallback = new Uint8Array(rows);
  const kept = (cell: number): boolean =>
    supported[cell] === 1 && uncertainty[cell] <= uncertaintyThreshold;

  for (let row = 0; row < rows; row++) {
    const start = row * actionCount;
    const end = start + actionCount;
    let best = -Infinity;
    for (let cell = start; cell < end; cell++) if (kept(cell)) best = Math.max(best, value[cell]);

    let keptWeight = 0;
    let totalWeight = 0;
    for (let cell = start; cell < end; cell++) {
      if (behavior[cell] === 0) continue;
      if (value[cell] > best) pruned[row] = 1;
      else probabilities[cell] *= Math.exp(sharpness * (value[cell] - best));
      totalWeight += probabilities[cell];
      if (kept(cell)) keptWeight += probabilities[cell];
    }
    if (best === -Infinity) {
      fallback[row] = 1;
      continue;
    }

    let keptShare = 1;
    for (let cell = start; cell < end; cell++) {
      if (kept(cell)) continue;
      probabilities[cell] = Math.min(behavior[cell], probabilities[cell] / totalWeight);
      keptShare -= probabilities[cell];
    }
    for (let cell = start; cell < end; cell++) {
      const tilted = probabilities[cell] * (kept(cell) ? Math.max(0, keptShare) / keptWeight : 1);
      probabilities[cell] = (1 - exploration) * tilted + exploration * behavior[cell];
    }
  }
  return { probabilities, pruned, fallback };
}

/** The sharpness that stands for a greedy policy. */
export const sharpest = 1e4;
const bisections = 14;

/**
 * The sharpness at which the policy has moved the fraction `boldness` of the way from the logging
 * policy to the greedy one, in mean total variation over the assessed states.
 */
export function sharpnessFor(
  assessment: Assessment,
  boldness: number,
  rules: Omit<Improvement, "sharpness">,
): number {
  const moved = (sharpness: number): number =>
    distance(improve(assessment, { ...rules, sharpness }).probabilities, assessment.behavior);
  if (boldness === 0) return 0;
  if (boldness === 1) return sharpest;
  const goal = boldness * moved(sharpest);
  let [low, high] = [1 / sharpest, sharpest];
  for (let round = 0; round < bisections; round++) {
    const middle = Math.sqrt(low * high);
    if (moved(middle) < goal) low = middle;
    else high = middle;
  }
  return low;
}

function distance(first: Float32Array, second: Float32Array): number {
  let total = 0;
  for (let cell = 0; cell < first.length; cell++) total += Math.abs(first[cell] - second[cell]);
  return total;
}
