/** One way that a step can turn out. Without `next`, the learner leaves for good. */
export interface Branch<State> {
  probability: number;
  reward: number;
  next?: State;
}

/** A finite tutoring process, written out by hand. A state is a short list of numbers. */
export interface Rules {
  description: string;
  horizon: number;
  actions: readonly string[];
  /** Equally likely first states. */
  starts: readonly number[][];
  /** The branches' probabilities sum to 1. */
  step(state: number[], action: number): Branch<number[]>[];
  /** What a log shows of a state. */
  features(state: number[]): number[];
  /** The action that the platform's own rule of thumb takes. */
  habit(state: number[]): number;
  /** The standard deviation of the Gaussian noise on each reward. */
  noise: number;
}

/** Every state that the rules can reach, numbered. */
export interface Process {
  states: number[][];
  starts: number[];
  /** `[states][actions]` */
  branches: Branch<number>[][][];
}

/** Walks the rules from their starts, and numbers the states in order of discovery. */
export function enumerate(rules: Rules): Process {
  const states: number[][] = [];
  const numbers = new Map<string, number>();
  function numberOf(state: number[]): number {
    const key = state.join();
    if (!numbers.has(key)) numbers.set(key, states.push(state) - 1);
    return numbers.get(key) as number;
  }

  const starts = rules.starts.map(numberOf);
  const branches: Branch<number>[][][] = [];
  for (const state of states) {
    // The list grows as the walk finds new states.
    branches.push(
      rules.actions.map((_, action) =>
        rules
          .step(state, action)
          .filter(({ probability }) => probability > 0)
          .map((branch) => ({ ...branch, next: branch.next && numberOf(branch.next) })),
      ),
    );
  }
  return { states, starts, branches };
}

/** Scales each branch's probability, to make it part of a larger draw. */
export function withChance<State>(chance: number, branches: Branch<State>[]): Branch<State>[] {
  return branches.map((branch) => ({ ...branch, probability: chance * branch.probability }));
}

/** A sure step. */
export function goTo(next: number[] | undefined, reward: number): Branch<number[]>[] {
  return [{ probability: 1, reward, next }];
}

/** `first` with probability `chance`, and otherwise `second`. */
export function either<State>(
  chance: number,
  first: Branch<State>[],
  second: Branch<State>[],
): Branch<State>[] {
  return [...withChance(chance, first), ...withChance(1 - chance, second)];
}

export function oneHot(index: number, size: number): number[] {
  return Array.from({ length: size }, (_, position) => Number(position === index));
}
