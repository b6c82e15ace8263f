import { type DecisionLog, mean, type Random } from "@lp/core";
import { buildNeighborhoods, findNeighborhood } from "./neighborhoods.ts";

/** A log as Q-learning reads it, with one row for each step. */
export interface Transitions {
  /** How often to learn from each row, relatively; 0 for the last steps of cut-off episodes. */
  priority: Float32Array;
  /** `[rows, inputs]` */
  state: Float32Array;
  action: Int32Array;
  /** On the network's scale. */
  reward: Float32Array;
  /** γ, or 0 where the process ended. */
  discount: Float32Array;
  /** The row of the next state. */
  next: Int32Array;
  /** `[rows, actions]`: 1 for the actions that the penalty ranges over. */
  available: Uint8Array;
  /** `[rows, actions]`: 1 for the actions that may enter a Bellman target. */
  eligible: Uint8Array;
  /** `[rows, members]`: each member sees its own bootstrap sample of the learners. */
  weight: Float32Array;
}

/** The network learns (Q − `center`) / `unit`, which has about zero mean and unit variance. */
export interface ValueScale {
  center: number;
  unit: number;
  /** The rewards' standard deviation. */
  rewardUnit: number;
  /** No policy's |Q| exceeds this. */
  bound: number;
}

/** Measures the log's rewards and returns. Multiplying the rewards multiplies every field alike. */
export function valueScale({ reward, episodeOffsets }: DecisionLog, gamma: number): ValueScale {
  const toGo = new Float64Array(reward.length);
  let longest = 0;
  for (let episode = 1; episode < episodeOffsets.length; episode++) {
    const [start, end] = [episodeOffsets[episode - 1], episodeOffsets[episode]];
    longest = Math.max(longest, end - start);
    for (let step = end - 1, sum = 0; step >= start; step--) {
      sum = reward[step] + gamma * sum;
      toGo[step] = sum;
    }
  }
  const largest = reward.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
  // A spread that only rounding keeps from zero is no unit to measure in.
  const spread = (values: Float64Array): number => {
    const center = mean(values);
    const deviation = Math.sqrt(mean(values.map((value) => (value - center) ** 2)));
    return deviation > 1e-9 * largest ? deviation : largest;
  };
  const bound = largest * (gamma < 1 ? 1 / (1 - gamma) : longest);
  return { center: mean(toGo), unit: spread(toGo), rewardUnit: spread(reward), bound };
}

export interface TransitionOptions {
  gamma: number;
  members: number;
  scale: ValueScale;
  /** `[steps, actions]` */
  supported?: Uint8Array;
  random: Random;
}

/**
 * Links each step to the next. After a terminal step nothing more is earned. The last step of an
 * episode that was cut off has no next state, so it serves only as the next state of the one before.
 */
export function buildTransitions(
  log: DecisionLog,
  { gamma, members, scale, supported, random }: TransitionOptions,
): Transitions {
  const { episodeOffsets, episodeLearner, terminal, action } = log;
  const rows = action.length;
  const discount = new Float32Array(rows).fill(gamma);
  const next = action.map((_, row) => row + 1);
  const weight = new Float32Array(rows * members);
  const priority = rarity(log);
  let learnerWeights: number[] = [];
  for (let episode = 0; episode < terminal.length; episode++) {
    const last = episodeOffsets[episode + 1] - 1;
    discount[last] = 0;
    next[last] = last;
    priority[last] *= terminal[episode];
    if (episodeLearner[episode] !== episodeLearner[episode - 1]) {
      // Weights of mean 1 and variance 1 make the members' spread a standard error.
      learnerWeights = Array.from({ length: members }, () =>
        members > 1 ? 2 * random.integer(2) : 1,
      );
    }
    for (let row = episodeOffsets[episode]; row <= last; row++)
      weight.set(learnerWeights, row * members);
  }
  // Where every episode is one step that was cut off, its reward is all that there is to learn.
  if (!priority.some((value) => value > 0)) priority.fill(1);

  const available = log.mask ?? new Uint8Array(rows * log.actions.length).fill(1);
  const reward = new Float32Array(rows).map(
    (_, row) => (log.reward[row] - scale.center * (1 - discount[row])) / scale.unit,
  );
  const eligible = withLoggedAction(log, supported ?? available);
  return {
    priority,
    state: log.state,
    action,
    reward,
    discount,
    next,
    available,
    eligible,
    weight,
  };
}

/**
 * One over the root of how often each step's action was logged in states like its own. A better
 * policy goes where the log is thin, and uniform batches would seldom show those steps. As this
 * looks at no outcome, it biases no Bellman target.
 */
function rarity(log: DecisionLog): Float32Array {
  const { action, state, stateSize } = log;
  const tree = buildNeighborhoods(log, Math.max(50, action.length / 256));
  return Float32Array.from(
    action,
    (taken, row) => findNeighborhood(tree, state, row * stateSize).counts[taken] ** -0.5,
  );
}

/** Where no action is eligible, the policy falls back on the logger's, and so does the target. */
function withLoggedAction({ action, actions }: DecisionLog, flags: Uint8Array): Uint8Array {
  const eligible = flags.slice();
  action.forEach((logged, row) => {
    const start = row * actions.length;
    if (!eligible.subarray(start, start + actions.length).includes(1)) eligible[start + logged] = 1;
  });
  return eligible;
}
