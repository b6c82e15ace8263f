import { checkNumber, OptionError } from "@lp/core";

/** One named part of a reward. `Context` is whatever is known about the step being scored. */
export interface RewardTerm<Context> {
  name: string;
  /** Negative for a cost. */
  weight: number;
  value(context: Context): number;
}

/** A reward with the part that each term played in it. */
export interface ItemizedReward {
  total: number;
  terms: { name: string; value: number; weight: number; contribution: number }[];
  /** What the bounds added to the sum of the contributions; 0 unless the sum was clipped. */
  clipped: number;
}

/** A weighted sum of named terms. */
export interface Reward<Context> {
  readonly terms: readonly RewardTerm<Context>[];
  total(context: Context): number;
  itemize(context: Context): ItemizedReward;
}

/** The options of {@link composeReward}. */
export interface ComposeOptions {
  /** New weights, by the name of the term. A weight of 0 turns a term off. */
  weights?: Readonly<Record<string, number | undefined>>;
  /** The least and the greatest total. Unbounded by default. */
  bounds?: readonly [number, number];
}

/**
 * Builds the reward Σ weightᵢ · valueᵢ(context). A term replaces an earlier one of the same name,
 * so `[...defaults, mine]` either adds a term or swaps one.
 */
export function composeReward<Context>(
  given: readonly RewardTerm<Context>[],
  { weights = {}, bounds = [-Infinity, Infinity] }: ComposeOptions = {},
): Reward<Context> {
  const byName = new Map(given.map((term) => [term.name, term]));
  for (const [name, weight] of Object.entries(weights)) {
    const term = byName.get(name);
    if (term === undefined) {
      const known = [...byName.keys()].join(", ");
      throw new OptionError(`No reward term is named ${JSON.stringify(name)}. Use: ${known}.`);
    }
    if (weight !== undefined) byName.set(name, { ...term, weight });
  }
  const terms = [...byName.values()];
  for (const { name, weight } of terms) checkNumber(`The weight of "${name}"`, weight);
  const [least, greatest] = bounds;
  if (!(least <= greatest)) {
    throw new OptionError(`A reward's bounds must be [least, greatest]; got [${bounds}].`);
  }
  const active = terms.filter((term) => term.weight !== 0);
  const clip = (sum: number): number => Math.min(greatest, Math.max(least, sum));

  return {
    terms,
    total(context: Context): number {
      let sum = 0;
      for (const term of active) sum += term.weight * finiteValue(term, context);
      return clip(sum);
    },
    itemize(context: Context): ItemizedReward {
      const parts = terms.map((term) => {
        const value = finiteValue(term, context);
        return { name: term.name, value, weight: term.weight, contribution: term.weight * value };
      });
      const sum = parts.reduce((total, part) => total + part.contribution, 0);
      return { total: clip(sum), terms: parts, clipped: clip(sum) - sum };
    },
  };
}

function finiteValue<Context>(term: RewardTerm<Context>, context: Context): number {
  const value = term.value(context);
  if (Number.isFinite(value)) return value;
  throw new OptionError(`The reward term "${term.name}" gave ${value}. Return a finite number.`);
}
