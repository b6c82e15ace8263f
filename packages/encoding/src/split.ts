import { checkNumber, hashFraction, OptionError, withDefaults } from "@lp/core";

/** The numbers that {@link splitLearners} gives to the three parts. */
export const parts = { train: 0, validation: 1, test: 2 } as const;

/** Shares of the learners. The rest are for training. */
export interface SplitOptions {
  /** @defaultValue 0.2 */
  validation?: number;
  /** @defaultValue 0.3 */
  test?: number;
}

/** Fills in the default shares, and refuses any that leave nobody to train on. */
export function splitShares(options?: SplitOptions): Required<SplitOptions> {
  const { validation, test } = withDefaults({ validation: 0.2, test: 0.3 }, options);
  checkNumber("split.validation", validation, { min: 0, below: 1 });
  checkNumber("split.test", test, { min: 0, below: 1 });
  if (validation + test < 1) return { validation, test };
  const shares = `split.validation (${validation}) and split.test (${test})`;
  throw new OptionError(`${shares} leave no learners to train on. Keep their sum below 1.`);
}

/**
 * Gives each learner one of {@link parts}, by a hash of their identifier alone. A learner therefore
 * keeps their part as the log grows, whatever the seed, and the shares hold only on average.
 */
export function splitLearners(learners: readonly string[], options?: SplitOptions): Uint8Array {
  const { validation, test } = splitShares(options);
  return Uint8Array.from(learners, (learner) => {
    const position = hashFraction(learner, "split");
    if (position < test) return parts.test;
    return position < test + validation ? parts.validation : parts.train;
  });
}
