import { Random, type StateBatch, statesOf, sum } from "@lp/core";
import {
  type ClonedPolicy,
  type CqlOptions,
  type CqlTraining,
  cloneBehavior,
  type Improvement,
  type SavedCql,
  sampleEpisodes,
  timeLimit,
  trainCql,
} from "@lp/cql";
import { chooseHorizon, type QFitter } from "@lp/ope";
import { defaultConfounding } from "./caveats.ts";
import { checkOfflineConfig, type OfflineConfig, type OfflineSettings } from "./config.ts";
import {
  countLearners,
  type Dataset,
  type LogSource,
  type OfflineOptions,
  prepareDataset,
} from "./dataset.ts";
import { featuresOf } from "./features.ts";
import { type Axis, findAxes, type Groups, harmedGroups, strataOf } from "./groups.ts";
import { createJudge, type Judge, prepareValues } from "./judge.ts";
import { type Candidate, candidatesFrom, chooseTrial, type Trial, tryBoldness } from "./select.ts";

/** A policy that was trained on the training learners and settled on the validation learners. */
export interface Learned extends Omit<CqlTraining, "policy"> {
  cql: SavedCql;
  groups: Groups;
  /** The rules at full boldness. */
  greedy: Improvement;
  trials: Trial[];
  chosen: Trial;
  /** It lasts as long as the study. */
  policy: Candidate;
}

/** What settling any ensemble needs of the validation learners. */
interface Validation {
  judge: Judge;
  /** A sample of their states, which sets the scale of boldness. */
  states: StateBatch;
  axes: Axis[];
  strata?: string[];
}

/** More validation steps than this would cost time and hardly change the choice. */
const mostValidationSteps = 300_000;
/** Steps × actions. */
const cellsToScaleBoldness = 60_000;

/** One log, and all that the policies learned from it share: splits, propensities and judges. */
export class Study {
  private readonly policies: { dispose(): void }[] = [];

  private validation?: Promise<Validation>;

  private constructor(
    readonly data: Dataset,
    readonly config: OfflineSettings,
    readonly behavior: ClonedPolicy,
    private readonly values: QFitter,
    private readonly options: OfflineOptions,
  ) {}

  /** Runs `work` on a study of `source`, and frees its tensors afterwards. */
  static async run<Result>(
    source: LogSource,
    options: OfflineOptions,
    work: (study: Study) => Promise<Result>,
  ): Promise<Result> {
    const given = checkOfflineConfig(configOf(options));
    const { seed, gamma } = given;
    const { onProgress, signal } = options;
    const data = prepareDataset(source, options);
    const config = {
      ...given,
      horizon: given.horizon ?? chooseHorizon(data.train, { gamma }),
      confounding: given.confounding ?? defaultConfounding(data.encoding),
    };
    const values = await prepareValues(data.train, config);
    const behavior = await cloneBehavior(data.train, { seed, onProgress, signal });
    const study = new Study(data, config, behavior, values, options);
    try {
      return await work(study);
    } finally {
      for (const owned of [behavior, ...study.policies]) owned.dispose();
    }
  }

  /** Trains an ensemble on the training learners, with `changes` to the configured settings. */
  async train(changes: CqlOptions = {}): Promise<CqlTraining> {
    const { seed, gamma, cql } = this.config;
    const { onProgress, onPoint, signal } = this.options;
    const trained = await trainCql(this.data.train, {
      gamma,
      ...cql,
      seed,
      onProgress,
      onPoint,
      signal,
      behavior: this.behavior,
      ...changes,
    });
    this.keep(trained.policy);
    return trained;
  }

  notice(message: string): void {
    this.options.onNotice?.(message);
  }

  /** Frees `policy` when the study ends. */
  keep<Owned extends { dispose(): void }>(policy: Owned): Owned {
    this.policies.push(policy);
    return policy;
  }

  /**
   * Trains and settles a policy. Where episodes have a time limit, only the data can say whether the
   * time matters, so one ensemble is trained each way, unless the settings ask for a particular one.
   */
  async learn(changes: CqlOptions = {}): Promise<Learned> {
    const { timeless, steps } = { ...this.config.cql, ...changes };
    const first = await this.settle(await this.train(changes));
    if (timeless !== undefined || steps !== undefined || !timeLimit(this.data.train)) return first;
    const second = await this.settle(await this.train({ ...changes, timeless: true }));
    return chooseTrial([first.chosen, second.chosen]) === first.chosen ? first : second;
  }

  /** Chooses, on the validation learners, how bold to be and which groups to leave alone. */
  async settle({ policy, history, settings }: CqlTraining): Promise<Learned> {
    this.validation ??= this.prepareValidation();
    const { judge, states, axes, strata } = await this.validation;
    const policyWith = candidatesFrom(policy);
    const greedy = policy.saved.improvement;
    const trials = await tryBoldness(
      { policyWith, rules: greedy, sample: await policy.assess(states), judge },
      this.config.boldness,
      this.options,
    );
    const chosen = chooseTrial(trials);
    const { improvement } = chosen;
    const byGroup = strata && (await judge(policyWith(improvement), { strata }));
    const groups = { axes, keepOldPolicy: byGroup ? harmedGroups(byGroup) : [] };
    return {
      cql: { ...policy.saved, improvement },
      greedy,
      groups,
      history,
      settings,
      trials,
      chosen,
      policy: policyWith(improvement, groups),
    };
  }

  /** The judge on the test learners. Nothing may be chosen by what it says. */
  finalJudge(): Promise<Judge> {
    const { data, values, behavior } = this;
    const learners = [...new Set([data.train, data.validation, data.test])].map(countLearners);
    const evaluatedShare = Math.min(1, countLearners(data.test) / sum(learners));
    return createJudge(data.test, { values, behavior, evaluatedShare }, this.config);
  }

  private async prepareValidation(): Promise<Validation> {
    const { data, config, values, behavior } = this;
    const random = Random.fromSeed(config.seed, "validation");
    const log = sampleEpisodes(data.validation, mostValidationSteps, random);
    const scalingSteps = Math.max(300, Math.min(5000, cellsToScaleBoldness / log.actions.length));
    const quick = { ...config, resamples: 0, sensitivity: false };
    const axes = findAxes(data.train, featuresOf(data.encoding));
    return {
      judge: await createJudge(log, { values, behavior }, quick),
      states: statesOf(sampleEpisodes(log, scalingSteps, random)),
      axes,
      strata: strataOf(log, axes),
    };
  }
}

/** The part of the options that is plain data. */
function configOf(options: OfflineOptions): OfflineConfig {
  const {
    catalog: _catalog,
    onProgress: _progress,
    onNotice: _notice,
    onPoint: _point,
    signal: _signal,
    reward,
    ...config
  } = options;
  return { ...config, reward: reward && { weights: reward.weights } };
}
