import { hashText, OptionError, Random, sum } from "@lp/core";
import type { Estimate } from "@lp/ope";
import type { OfflineConfig } from "./config.ts";
import type { LogSource, OfflineOptions } from "./dataset.ts";
import { Study } from "./study.ts";

type Settings = NonNullable<OfflineConfig["cql"]>;

/** One point of the search, as the validation learners judged it. */
export interface TuningTrial {
  trial: number;
  /** Stands for the log and the other settings; only trials that share it can be compared. */
  study: string;
  cql: Settings;
  boldness: number;
  improvement: Estimate;
  adequate: boolean;
  /** The tail risk: the largest importance ratio of any one step. */
  maxRatio: number;
}

/** The options of {@link tuneOffline}. */
export interface TuningOptions extends OfflineOptions {
  /** Trials that an earlier run finished. They are kept, and not run again. */
  finished?: readonly TuningTrial[];
  /** Awaited after each new trial, so that it can be stored. */
  onTrial?: (trial: TuningTrial) => void | Promise<void>;
}

/** Trial 0 has the defaults. The others are drawn from the ranges of the offline paper's Table 4. */
function trialSettings(trial: number, seed: number): Settings {
  if (trial === 0) return {};
  const random = Random.fromSeed(seed, `trial ${trial}`);
  const between = (low: number, high: number): number =>
    Number((low * (high / low) ** random.uniform()).toPrecision(3));
  const oneOf = (...values: number[]): number => values[random.integer(values.length)];
  return {
    gamma: between(0.9, 0.99),
    conservatism: between(0.2, 1.2),
    targetUpdate: between(0.005, 0.05),
    members: oneOf(3, 5, 7),
    hidden: oneOf(64, 128, 256),
    batchSize: oneOf(256, 512, 1024),
    uncertaintyThreshold: between(0.25, 0.55),
  };
}

/**
 * Runs the numbered trials of a random search, and returns them with those already finished. Settings
 * given under `cql` stay fixed. The test learners are never read.
 */
export function tuneOffline(
  source: LogSource,
  trials: Iterable<number> | AsyncIterable<number>,
  { finished = [], onTrial, ...options }: TuningOptions = {},
): Promise<TuningTrial[]> {
  return Study.run(source, options, async (study) => {
    const { train, validation } = study.data;
    const sizes = [train, validation].map(({ action, reward }) => [
      action.length,
      sum(reward).toPrecision(8),
    ]);
    const key = hashText(JSON.stringify([study.config, sizes])).toString(16);
    if (finished.some((trial) => trial.study !== key)) {
      throw new OptionError(
        "The finished trials are from another log or other settings. Resume with the same ones, or search in a new folder.",
      );
    }
    const results = [...finished];
    for await (const trial of trials) {
      if (results.some((result) => result.trial === trial)) continue;
      const cql = { ...trialSettings(trial, study.config.seed), ...study.config.cql };
      const { boldness, evaluation } = (await study.learn(cql)).chosen;
      const { improvement, adequate, diagnostics } = evaluation;
      const result = {
        trial,
        study: key,
        cql,
        boldness,
        improvement,
        adequate,
        maxRatio: diagnostics.maxRatio,
      };
      results.push(result);
      await onTrial?.(result);
    }
    return results.sort((a, b) => a.trial - b.trial);
  });
}

/** Lower bounds this close, as a share of the best one's margin of error, count as equal. */
const tie = 0.25;

/**
 * Of the trials with adequate evidence and about the highest lower bound, the one with the least
 * tail risk. With adequate evidence for none, nothing can be preferred to the first.
 */
export function bestTrial(trials: readonly TuningTrial[]): TuningTrial {
  const lower = ({ improvement }: TuningTrial): number => improvement.lower ?? -Infinity;
  const ranked = trials.filter(({ adequate }) => adequate).sort((a, b) => lower(b) - lower(a));
  if (ranked.length === 0) return trials[0];
  const margin = (ranked[0].improvement.value ?? 0) - lower(ranked[0]);
  return ranked
    .filter((trial) => lower(trial) >= lower(ranked[0]) - tie * margin)
    .sort((a, b) => a.maxRatio - b.maxRatio)[0];
}
