import { type DecisionLog, Random, statesOf } from "@lp/core";
import {
  type ClonedPolicy,
  type CqlOptions,
  type CqlTraining,
  cloneBehavior,
  cqlSettings,
  type Improvement,
  type SavedCql,
  sampleEpisodes,
  type TrainingPoint,
  timeLimit,
  trainCql,
} from "@lp/cql";
import { chooseHorizon } from "@lp/ope";
import { defaultConfounding } from "./caveats.ts";
import { type OfflineConfig, parseConfig } from "./config.ts";
import { type Dataset, type LogSource, type OfflineOptions, prepareDataset } from "./dataset.ts";
import { featuresOf } from "./features.ts";
import { type Axis, findAxes, type Groups, harmedGroups, strataOf } from "./groups.ts";
import { createJudge, type Judge, prepareValues } from "./judge.ts";
import {
  type Candidate,
  candidatesFrom,
  chooseTrial,
  defaultBoldness,
  type Trial,
  tryBoldness,
} from "./select.ts";

/** A policy that was trained on the training learners and settled on the validation learners. */
export interface Learned {
  cql: SavedCql;
  groups: Groups;
  /** The rules at full boldness. */
  greedy: Improvement;
  history: TrainingPoint[];
  trials: Trial[];
  chosen: Trial;
  /** It lasts as long as the study. */
  policy: Candidate;
}

/** More validation steps than this would cost time and hardly change the choice. */
const mostValidationSteps = 300_000;
const stepsToScaleBoldness = 5000;

/** One log, and all that the policies learned from it share: splits, propensities and judges. */
export class Study {
  private readonly policies: { dispose(): void }[] = [];

  private constructor(
    readonly data: Dataset,
    /** With the seed, the discount and the horizon filled in. */
    readonly config: OfflineConfig & { seed: number; gamma: number },
    readonly behavior: ClonedPolicy,
    private readonly axes: Axis[],
    private readonly options: OfflineOptions,
    private readonly judgeOf: (
      log: DecisionLog,
      config: OfflineConfig,
      strata?: boolean,
    ) => Promise<Judge>,
  ) {}

  /** Runs `work` on a study of `source`, and frees its tensors afterwards. */
  static async run<Result>(
    source: LogSource,
    options: OfflineOptions,
    work: (study: Study) => Promise<Result>,
  ): Promise<Result> {
    const settings = configOf(options);
    const { seed, gamma } = cqlSettings({ seed: settings.seed, gamma: settings.gamma });
    cqlSettings(settings.cql); // Refuse a bad value before the slow work, not after it.
    const data = prepareDataset(source, options);
    const horizon = settings.horizon ?? chooseHorizon(data.train, { gamma });
    const confounding = settings.confounding ?? defaultConfounding(data.encoding);
    const config = { ...settings, seed, gamma, horizon, confounding };
    const values = await prepareValues(data.train, config);
    const axes = findAxes(data.train, featuresOf(data.encoding));
    const behavior = await cloneBehavior(data.train, {
      seed,
      onProgress: options.onProgress,
      signal: options.signal,
    });
    const study = new Study(data, config, behavior, axes, options, (log, config, grouped) =>
      createJudge(
        log,
        { values, behavior, strata: grouped ? strataOf(log, axes) : undefined },
        config,
      ),
    );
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
  async settle({ policy, history }: CqlTraining): Promise<Learned> {
    const random = Random.fromSeed(this.config.seed, "validation");
    const validation = sampleEpisodes(this.data.validation, mostValidationSteps, random);
    const quick = { ...this.config, resamples: 0, sensitivity: false };
    const policyWith = candidatesFrom(policy);
    const sample = await policy.assess(
      statesOf(sampleEpisodes(validation, stepsToScaleBoldness, random)),
    );
    const judge = await this.judgeOf(validation, quick);
    const trials = await tryBoldness(
      { policyWith, rules: policy.saved.improvement, sample, judge },
      this.config.boldness ?? defaultBoldness,
      this.options,
    );
    const chosen = chooseTrial(trials);
    const { improvement } = chosen;
    const byGroup =
      this.axes.length > 0 &&
      (await (
        await this.judgeOf(validation, quick, true)
      )(policyWith(improvement)));
    const groups = { axes: this.axes, keepOldPolicy: byGroup ? harmedGroups(byGroup) : [] };
    return {
      cql: { ...policy.saved, improvement },
      greedy: policy.saved.improvement,
      groups,
      history,
      trials,
      chosen,
      policy: policyWith(improvement, groups),
    };
  }

  /** The judge on the test learners. Nothing may be chosen by what it says. */
  finalJudge(): Promise<Judge> {
    return this.judgeOf(this.data.test, this.config, true);
  }
}

/** The part of the options that is plain data, checked. */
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
  return parseConfig({ ...config, reward: reward && { weights: reward.weights } });
}
