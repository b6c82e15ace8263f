import {
  type DecisionColumns,
  type DecisionLog,
  isLpError,
  LogError,
  OptionError,
  selectEpisodes,
  withDefaults,
} from "@lp/core";
import { encodeDecisions, parts, splitLearners } from "@lp/encoding";
import { Accumulator, crossFitQ, type Evaluation } from "@lp/ope";
import type { OfflineConfig } from "./config.ts";
import { countLearners, encodeAs, type OfflineOptions } from "./dataset.ts";
import { reportTestOnly, settingsFor } from "./evaluate.ts";
import { OverlapTest } from "./fingerprint.ts";
import { strataOf } from "./groups.ts";
import { fqeOptions, targetOn } from "./judge.ts";
import { type OfflineModel, OfflinePolicy } from "./model.ts";

/** A decision log with logged propensities, in batches that each hold whole learners. */
export type Batches = AsyncIterable<DecisionColumns> | Iterable<DecisionColumns>;

/**
 * Adds up the evidence on the policy in a log's `target_0…`, in memory that does not grow with the
 * log. Where it has states and no `q_0…`, a value model is cross-fitted within each batch.
 * `result()` gives the evaluation, and `JSON.stringify` a line for {@link mergeSums}.
 */
export async function sumBatches(
  batches: Batches,
  options: OfflineOptions = {},
): Promise<Accumulator> {
  const total = newAccumulator(options);
  for await (const columns of batches) {
    requireColumn(columns, columns.propensity, "propensity");
    requireColumn(columns, columns.targetProbs, "target_0…");
    const { log } = encodeDecisions(columns, { actions: options.actions });
    total.add(await withValues(log, options));
  }
  return total;
}

/** As `evaluateModel`, a batch at a time, with the value model cross-fitted within each batch. */
export async function evaluateModelInBatches(
  batches: Batches,
  model: OfflineModel,
  options: OfflineOptions = {},
): Promise<Evaluation> {
  const config = settingsFor(model, options);
  // Only the last batch settles whether the policy was fitted to this log, so two sums are kept.
  const [tested, others] = [newAccumulator(config), newAccumulator(config)];
  const overlap = new OverlapTest(model.fingerprint);
  const policy = new OfflinePolicy(model);
  let file: string | undefined;
  let testLearners = 0;
  try {
    for await (const columns of batches) {
      requireColumn(columns, columns.propensity, "propensity");
      file = columns.file;
      overlap.add(columns);
      const encoded = encodeAs(columns, model.encoding, model.actions, {});
      const targetProbs = await targetOn(encoded, policy);
      const log = await withValues({ ...encoded, targetProbs, q: undefined }, config);
      const isTest = splitLearners(log.learners, model.config.split).map((part) =>
        Number(part === parts.test),
      );
      for (const [side, total] of [others, tested].entries()) {
        const own = selectEpisodes(log, (episode) => isTest[log.episodeLearner[episode]] === side);
        total.add({ ...own, strata: strataOf(own, model.groups.axes) });
        if (total === tested) testLearners += countLearners(own);
      }
    }
  } finally {
    policy.dispose();
  }
  if (!overlap.overlaps) return tested.merge(others).result();
  reportTestOnly(testLearners, file, options);
  return tested.result();
}

/**
 * Evaluates a log from the sums of its shards, each a line of JSON from {@link sumBatches}. The
 * discount and the horizon are the shards' own. `file` names the lines in an error.
 */
export async function mergeSums(
  lines: AsyncIterable<string> | Iterable<string>,
  { file, ...config }: OfflineConfig & { file?: string } = {},
): Promise<Evaluation> {
  const remedy = "Give the lines that lp evaluate --partial printed, with the same settings";
  const settings = accumulatorSettings(config);
  let total: Accumulator | undefined;
  let row = 0;
  for await (const line of lines) {
    row++;
    if (line.trim() === "") continue;
    try {
      const saved = JSON.parse(line.trim());
      const shard = Accumulator.fromJSON(saved);
      total ??= new Accumulator(withDefaults(saved.settings, settings));
      total.merge(shard);
    } catch (error) {
      const problem = isLpError(error) ? error.message : "the line is not whole JSON";
      throw new LogError({ file, row }, problem.replace(/\.$/, ""), remedy);
    }
  }
  if (!total) throw new LogError({ file }, "there is nothing to merge", remedy);
  // The pieces of an episode that was split between shards would each pass for a whole one.
  if (total.toJSON().table.learners.sample.some(([, shards]) => shards > 1)) {
    const advice = "Partition the log by student_id, and give each shard's line once";
    throw new LogError({ file }, "some learners are in more than one shard", advice);
  }
  return total.result();
}

function accumulatorSettings(config: OfflineConfig): OfflineConfig {
  const { gamma, horizon, confidence, resamples, seed, confounding = 1 } = config;
  // The bounds need every step's weight, which the sums do not keep.
  if (confounding === 1) return { gamma, horizon, confidence, resamples, seed };
  throw new OptionError(
    "Batches and shards cannot allow for confounding. Evaluate the log whole, or leave that setting out.",
  );
}

function newAccumulator(config: OfflineConfig): Accumulator {
  return new Accumulator(accumulatorSettings(config));
}

function requireColumn({ file }: DecisionColumns, column: unknown, name: string): void {
  if (column) return;
  const problem = `a log that is evaluated in batches or shards needs its own ${name}`;
  throw new LogError({ file }, problem, "Add that in an earlier pass, or evaluate the log whole");
}

/** The value model is fitted anew for each batch, and more steps than this hardly narrow an interval. */
const stepsToFit = 20_000;

async function withValues(log: DecisionLog, config: OfflineConfig): Promise<DecisionLog> {
  if (log.q || log.stateSize === 0) return log;
  // Any values keep the estimate unbiased, so a learner who is alone in a batch is given zeros.
  const q =
    countLearners(log) > 1
      ? await crossFitQ(log, { ...fqeOptions(config), maxSteps: stepsToFit })
      : new Float32Array(log.action.length * log.actions.length);
  return { ...log, q };
}
