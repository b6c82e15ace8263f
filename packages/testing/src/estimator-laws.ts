import fc from "fast-check";
import { exhaustiveLog } from "./exhaustive.ts";
import { expectClose, type Law, law } from "./law.ts";
import { episodes, type LoggedEpisode, type LoggedStep } from "./logs.ts";
import { discount } from "./values.ts";

/** Estimates the target policy's mean discounted return. */
export type Estimator = (
  log: LoggedEpisode[],
  options: { gamma: number },
) => number | null | Promise<number | null>;

/** What kind of estimator it is, which decides the laws that apply. */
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
