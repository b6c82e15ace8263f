import { checkNumber, createPause, type JobOptions, ModelError, mean, Random } from "@lp/core";
import type { AdamState } from "@lp/tensor";
import type { ActorCritic, SavedActorCritic } from "./actor-critic.ts";
import type { Diagnostics } from "./diagnostics.ts";
import type { Environments } from "./environments.ts";
import { type Episode, Episodes } from "./episodes.ts";
import { ObservationTable } from "./observations.ts";
import { collectRollout } from "./rollout.ts";
import { positiveInteger, type UpdateSettings, updateSettings } from "./settings.ts";
import { Updater } from "./update.ts";

/** One rollout and the update that followed it. */
export interface Round extends Diagnostics {
  /** Steps taken since training began, over all environments. */
  steps: number;
  /** Per step of this rollout. */
  meanReward: number;
  /** How many episodes ended in this rollout. */
  episodes: number;
  /** Their mean undiscounted return, if any did. */
  meanReturn?: number;
}

/** Plain data from which training carries on exactly as if it had never stopped. */
export interface Checkpoint {
  policy: SavedActorCritic;
  optimizer: AdamState;
  random: readonly number[];
  episodes: Episode[];
  rounds: Round[];
}

/** Options of {@link trainPpo}. */
export interface PpoOptions extends Partial<UpdateSettings>, JobOptions {
  /** Steps over all environments, rounded up to a whole step in each. */
  steps: number;
  /** Steps in each environment between updates. @defaultValue 2,048 in all, shared among them */
  rolloutSteps?: number;
  /** The most that one update may move the policy, in mean KL. @defaultValue no limit */
  maxKl?: number;
  /** @defaultValue 0 */
  seed?: number;
  /** Carries on from here. Give the other options as they were. */
  resume?: Checkpoint;
  /** Called after each update. `checkpoint` may be called until this returns or resolves. */
  onRound?: (round: Round, checkpoint: () => Promise<Checkpoint>) => unknown;
}

/**
 * Trains `policy` in place by proximal policy optimization, and returns the record of each round.
 * It lets the event loop turn as it goes.
 *
 * Schulman et al. (2017); Xu & Yin, doi:10.65102/is20261005, eqs. 19–21.
 */
export async function trainPpo(
  policy: ActorCritic,
  environments: Environments,
  options: PpoOptions,
): Promise<Round[]> {
  const { resume, maxKl, seed = 0 } = options;
  const settings = updateSettings(options);
  const total = checkNumber("steps", options.steps, positiveInteger);
  if (maxKl !== undefined) checkNumber("maxKl", maxKl, { above: 0 });
  const random = resume ? Random.fromState(resume.random) : Random.fromSeed(seed, "ppo");
  const episodes = new Episodes(environments, policy.scorer, random);
  const lanes = episodes.slots.length;
  const { rolloutSteps = Math.ceil(2048 / lanes) } = options;
  checkNumber("rolloutSteps", rolloutSteps, positiveInteger);
  if (resume && resume.episodes.length !== lanes) {
    const problem = `The checkpoint was made with ${resume.episodes.length} environments, not ${lanes}`;
    throw new ModelError(`${problem}. Resume with as many.`);
  }

  const table = new ObservationTable(policy.scorer);
  const rounds = [...(resume?.rounds ?? [])];
  const pause = createPause();
  const updater = new Updater(policy, settings, { maxKl }, pause);
  const { optimizer } = updater.descent;
  const checkpoint = async (): Promise<Checkpoint> => ({
    policy: await policy.export(),
    optimizer: await optimizer.export(),
    random: [...random.state()],
    episodes: structuredClone(episodes.running),
    rounds: [...rounds],
  });

  try {
    if (resume) {
      optimizer.import(resume.optimizer);
      policy.import(resume.policy);
    }
    const report = (done: number): void =>
      options.onProgress?.({ stage: "Training the policy", done: Math.min(done, total), total });
    let done = rounds.at(-1)?.steps ?? 0;
    report(done);
    await (resume ? episodes.resume(resume.episodes) : episodes.start());
    while (done < total) {
      options.signal?.throwIfAborted();
      const steps = Math.min(rolloutSteps, Math.ceil((total - done) / lanes));
      const experience = await collectRollout(policy, episodes, { table, steps, random, pause });
      const diagnostics = await updater.update(experience, done / total, random);
      done += steps * lanes;

      const returns = episodes.finished.splice(0).map((episode) => episode.total);
      const round: Round = {
        steps: done,
        meanReward: mean(experience.rewards),
        episodes: returns.length,
        ...(returns.length > 0 && { meanReturn: mean(returns) }),
        ...diagnostics,
      };
      rounds.push(round);
      await options.onRound?.(round, checkpoint);
      report(done);
    }
    return rounds;
  } finally {
    updater.descent.dispose();
  }
}
