import { type Policy, Random, statesOf, sum } from "@lp/core";
import { sampleEpisodes } from "@lp/cql";
import type { LogFacts, OfflineReport, PolicyFacts } from "@lp/report";
import { accountOf } from "./account.ts";
import { rewardNotice, withCaveats } from "./caveats.ts";
import { compareRivals } from "./compare.ts";
import { countLearners, type Dataset, type LogSource, type OfflineOptions } from "./dataset.ts";
import { featuresOf } from "./features.ts";
import { fingerprint } from "./fingerprint.ts";
import { describeGroups, strataOf } from "./groups.ts";
import type { OfflineModel } from "./model.ts";
import { actionShares, favouritesOf, safetyOf } from "./safety.ts";
import { type Learned, Study } from "./study.ts";

/** What {@link trainOffline} gives. */
export interface OfflineTraining {
  model: OfflineModel;
  /** The verdict, and all that stands behind it. */
  report: OfflineReport;
}

/** The options of {@link trainOffline}. */
export interface TrainingOptions extends OfflineOptions {
  /** With `compare`, is handed each policy while it can still be run, as in a simulator. */
  onCompared?: (name: string, policy: Policy, model: OfflineModel) => Promise<void>;
}

const describedSteps = 50_000;

/**
 * Learns a policy from a log, and judges it against the policy that wrote the log. The training
 * learners fit every model, the validation learners make every choice, and the test learners are
 * read once, for the verdict. Choose a backend first.
 */
export function trainOffline(
  source: LogSource,
  { onCompared, ...options }: TrainingOptions = {},
): Promise<OfflineTraining> {
  const notices: string[] = [];
  const onNotice = (message: string): void => {
    notices.push(message);
    options.onNotice?.(message);
  };
  return Study.run(source, { ...options, onNotice }, async (study) => {
    const { data, config } = study;
    const aboutReward = rewardNotice(data.encoding);
    if (aboutReward) onNotice(aboutReward);
    const learned = await study.learn();
    options.onProgress?.({ stage: "Judging on the test learners", done: 0, total: 1 });
    const judge = await study.finalJudge();
    const strata = strataOf(data.test, learned.groups.axes);
    const evaluation = withCaveats(await judge(learned.policy, { strata }), data.encoding);
    const { seed: _, ...cql } = learned.settings;
    const policy = await describePolicy(study, learned);
    const { verdict, improvement, reasons } = evaluation;
    const model: OfflineModel = {
      kind: "offline",
      actions: data.train.actions,
      encoding: data.encoding,
      cql: learned.cql,
      groups: learned.groups,
      config: { ...config, cql },
      fingerprint: fingerprint(source, config.split),
      safety: policy.safety,
      evidence: { verdict, improvement, reasons },
    };
    const report: OfflineReport = {
      ...evaluation,
      log: describeLog(data),
      policy,
      selection: learned.trials.map(({ boldness, evaluation: { improvement, adequate } }) => ({
        boldness,
        improvement,
        adequate,
      })),
      training: learned.history,
      groups: describeGroups(learned.groups, evaluation),
      comparisons: config.compare
        ? await compareRivals(study, learned, judge, async (name, policy) =>
            onCompared?.(name, policy, model),
          )
        : [],
      notices,
    };
    return { model, report };
  });
}

function describeLog({ file, train, validation, test }: Dataset): LogFacts {
  const distinct = [...new Set([train, validation, test])];
  return {
    file,
    learners: {
      train: countLearners(train),
      validation: countLearners(validation),
      test: countLearners(test),
    },
    episodes: sum(distinct.map((part) => part.terminal.length)),
    decisions: sum(distinct.map((part) => part.action.length)),
    propensities: train.propensity ? "logged" : "estimated",
  };
}

async function describePolicy(
  { data, config }: Study,
  { policy, chosen, cql }: Learned,
): Promise<PolicyFacts> {
  const log = sampleEpisodes(data.test, describedSteps, Random.fromSeed(config.seed, "account"));
  const decided = await policy.decide(statesOf(log));
  return {
    boldness: chosen.boldness,
    actions: actionShares(log.actions, decided.behavior, decided.probabilities),
    account: accountOf(log, featuresOf(data.encoding), decided.behavior, decided.probabilities),
    safety: safetyOf(decided, decided),
    favourites: favouritesOf(decided, decided),
    uncertaintyThreshold: cql.improvement.uncertaintyThreshold,
  };
}
