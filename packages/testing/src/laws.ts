import type { Policy } from "@lp/core";
import fc from "fast-check";
import { discount, episodes, exhaustiveLog, type LoggedEpisode, type LoggedStep } from "./logs.ts";
import { type PolicyShape, stateBatch } from "./policies.ts";

/** A named property. `check` rejects with the smallest counterexample that fast-check finds. */
export interface Law {
  name: string;
  check(parameters?: Pick<fc.Parameters, "numRuns" | "seed" | "path">): Promise<void>;
}

function law<T>(name: string, input: fc.Arbitrary<T>, holds: (value: T) => Promise<void>): Law {
  return { name, check: (parameters) => fc.assert(fc.asyncProperty(input, holds), parameters) };
}

function expectClose(found: number | null, expected: number | null, tolerance: number): void {
  const gap = Math.abs((found ?? Number.NaN) - (expected ?? Number.NaN));
  if (gap <= tolerance * Math.max(1, Math.abs(expected ?? 0))) return;
  throw new Error(`Expected ${expected}, but got ${found}.`);
}

/** Estimates the target policy's mean discounted return. */
export type Estimator = (
  log: LoggedEpisode[],
  options: { gamma: number },
) => number | null | Promise<number | null>;

export interface EstimatorTraits {
  /** It is right in the limit whatever `q` is; the direct method is not. @defaultValue true */
  consistent?: boolean;
  /** It divides by the sum of its weights. @defaultValue false */
  selfNormalized?: boolean;
  /** Relative to the larger of 1 and the expected value. @defaultValue 1e-8 */
  tolerance?: number;
}

function changeSteps(
  log: LoggedEpisode[],
  change: (step: LoggedStep) => Partial<LoggedStep>,
): LoggedEpisode[] {
  return log.map(({ learner, steps }) => ({
    learner,
    steps: steps.map((step) => ({ ...step, ...change(step) })),
  }));
}

/** What an off-policy estimator must satisfy, on episodes of different lengths. */
export function estimatorLaws(estimator: Estimator, traits: EstimatorTraits = {}): Law[] {
  const { consistent = true, selfNormalized = false, tolerance = 1e-8 } = traits;
  const input = fc.record({ log: episodes(), gamma: discount() });
  const symmetry = (
    name: string,
    change: (log: LoggedEpisode[]) => LoggedEpisode[],
    factor = 1,
  ): Law =>
    law(name, input, async ({ log, gamma }) => {
      const before = await estimator(log, { gamma });
      expectClose(
        await estimator(change(log), { gamma }),
        before === null ? null : factor * before,
        tolerance,
      );
    });

  const laws = [
    symmetry("ignores the order of episodes", (log) => log.toReversed()),
    symmetry("ignores learners' names", (log) =>
      log.map(({ learner, steps }) => ({ learner: `${learner}!`, steps })),
    ),
    symmetry("is the same for a log repeated twice", (log) => [...log, ...log]),
    symmetry("ignores how actions are numbered", (log) =>
      changeSteps(log, ({ action, targetProbs, loggingProbs, q }) => ({
        action: q.length - 1 - action,
        targetProbs: targetProbs.toReversed(),
        loggingProbs: loggingProbs.toReversed(),
        q: q.toReversed(),
      })),
    ),
    symmetry(
      "scales with the rewards and values",
      (log) =>
        changeSteps(log, ({ reward, q }) => ({
          reward: -100 * reward,
          q: q.map((value) => -100 * value),
        })),
      -100,
    ),
  ];
  if (consistent) {
    laws.push(
      law(
        "finds the true value from a log with no sampling error",
        exhaustiveLog(),
        async (log) => {
          expectClose(await estimator(log.episodes, { gamma: log.gamma }), log.value, tolerance);
        },
      ),
      law(
        "gives the mean return when the target is the logger and q is 0",
        input,
        async ({ log, gamma }) => {
          const same = changeSteps(log, ({ loggingProbs, q }) => ({
            targetProbs: loggingProbs,
            q: q.map(() => 0),
          }));
          const rewards = log.flatMap(({ steps }) =>
            steps.map(({ reward }, time) => gamma ** time * reward),
          );
          expectClose(
            await estimator(same, { gamma }),
            rewards.reduce((a, b) => a + b) / log.length,
            tolerance,
          );
        },
      ),
    );
  }
  if (selfNormalized) {
    laws.push(
      law(
        "moves by a constant that is added to every one-step reward",
        episodes({ maxSteps: 1 }),
        async (log) => {
          const shifted = await estimator(
            changeSteps(log, ({ reward }) => ({ reward: reward + 3 })),
            { gamma: 1 },
          );
          expectClose(
            shifted === null ? null : shifted - 3,
            await estimator(log, { gamma: 1 }),
            tolerance,
          );
        },
      ),
    );
  }
  return laws;
}

const singlePrecision = 1e-4;

/** What a `Policy` must satisfy to be evaluated and served. */
export function policyLaws(policy: Policy, shape: PolicyShape): Law[] {
  const { stateSize, actions } = shape;
  const batches = stateBatch(shape);
  const rowOf = <T extends Float32Array | Uint8Array>(table: T, row: number, width = actions): T =>
    table.slice(row * width, (row + 1) * width) as T;
  return [
    law(
      "gives a distribution, or all zeros where no action is available",
      batches,
      async (batch) => {
        const probabilities = await policy.probabilities(batch);
        expectClose(probabilities.length, batch.rows * actions, 0);
        for (const probability of probabilities) expectClose(probability, Math.abs(probability), 0);
        for (let row = 0; row < batch.rows; row++) {
          const total = rowOf(probabilities, row).reduce((a, b) => a + b);
          expectClose(total, Math.max(...rowOf(batch.mask, row)), singlePrecision);
        }
      },
    ),
    law("never chooses a masked action", batches, async (batch) => {
      const probabilities = await policy.probabilities(batch);
      for (const [at, available] of batch.mask.entries())
        if (!available) expectClose(probabilities[at], 0, 0);
    }),
    law("decides each row alone, the same way every time", batches, async (batch) => {
      const together = (await policy.probabilities(batch)).slice();
      for (let row = 0; row < batch.rows; row++) {
        const alone = await policy.probabilities({
          rows: 1,
          state: rowOf(batch.state, row, stateSize),
          mask: rowOf(batch.mask, row),
        });
        for (const [action, value] of rowOf(together, row).entries())
          expectClose(alone[action], value, singlePrecision);
      }
    }),
    law("leaves its input as it was", batches, async (batch) => {
      const before = [...batch.state, ...batch.mask];
      await policy.probabilities(batch);
      for (const [at, value] of [...batch.state, ...batch.mask].entries())
        expectClose(value, before[at], 0);
    }),
  ];
}
