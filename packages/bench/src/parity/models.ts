// Small training runs of the real models, of odd sizes, through their public interfaces.
import { type DecisionLog, Random, statesOf } from "@lp/core";
import {
  ClonedPolicy,
  CqlPolicy,
  cloneBehavior,
  type SavedClone,
  type SavedCql,
  trainCql,
} from "@lp/cql";
import { cleanEvents } from "@lp/encoding";
import { ActorCritic, type SavedActorCritic, trainPpo, vectorScorer } from "@lp/ppo";
import { type SavedEncoder, StateEncoder } from "@lp/state-encoder";
import { CartPole } from "../ppo/cart-pole.ts";
import { gaussianLog } from "../tensors/cql.ts";

export type Numbers = Record<string, ArrayLike<number>>;

export interface Model<Saved = unknown> {
  /** Takes several optimizer steps on the backend in use. */
  train(): Promise<{ saved: Saved; losses: number[] }>;
  /** Loads a trained model on the backend in use, and applies it. */
  predict(saved: Saved): Promise<Numbers>;
}

async function using<Owned extends { dispose(): void }, Result>(
  owned: Owned,
  use: (owned: Owned) => Promise<Result>,
): Promise<Result> {
  return use(owned).finally(() => owned.dispose());
}

const cqlSizes = { batchSize: 70, members: 3, stateSize: 5, hidden: 37, actions: 7 };
const decisions = gaussianLog(cqlSizes, 6);

const cql = (clone: SavedClone, log: DecisionLog): Model<SavedCql> => ({
  train: () =>
    using(new ClonedPolicy(clone), async (behavior) => {
      const { policy, history } = await trainCql(log, {
        ...cqlSizes,
        steps: 4,
        behavior,
        learningRate: 0.01,
      });
      policy.dispose();
      return {
        saved: policy.saved,
        losses: history.flatMap(({ bellmanError, penalty }) => [bellmanError, penalty]),
      };
    }),
  predict: (saved) =>
    using(
      new CqlPolicy({ ...saved, improvement: { ...saved.improvement, sharpness: 3 } }),
      async (policy) => {
        const { probabilities, value } = await policy.decide(statesOf(decisions));
        return { probabilities, value };
      },
    ),
});

export const scorer = vectorScorer({ stateSize: 4, actions: 2, hidden: [19, 10] });
export const poles = (): CartPole[] => Array.from({ length: 8 }, () => new CartPole());
export const ppoOptions = {
  rolloutSteps: 4,
  batchSize: 16,
  epochs: 2,
  learningRate: 0.01,
  entropyWeight: 0.01,
  seed: 1,
};

export const ppo: Model<SavedActorCritic> = {
  train: () =>
    using(new ActorCritic(scorer, 1), async (policy) => {
      const rounds = await trainPpo(policy, poles(), { ...ppoOptions, steps: 32 });
      return {
        saved: await policy.export(),
        losses: rounds.flatMap(({ kl, entropy }) => [kl, entropy]),
      };
    }),
  predict: (saved) =>
    using(new ActorCritic(scorer, saved), async (policy) => ({
      ...(await policy.assess(
        Array.from({ length: 8 }, (_, row) => [0, 1, 2, 3].map((at) => Math.sin(5 * row + at))),
      )),
    })),
};

const random = Random.fromSeed(1);
const histories = Array.from({ length: 40 }, (_, learner) =>
  Array.from({ length: 1 + (learner % 9) }, (_, step) => {
    const item = random.integer(6);
    const outcome = (step + learner) % 2;
    return {
      learner: `${learner}`,
      item: `${item}`,
      skills: [`${item % 3}`, "all"],
      outcome,
      time: 6e4 * step,
    };
  }),
);
const encoderOptions = {
  window: 4,
  stateSize: 13,
  resourceSize: 6,
  batchSize: 5,
  maxSteps: 7,
  learningRate: 0.03,
  transitionSteps: 1,
};

const encoder: Model<SavedEncoder> = {
  train: async () =>
    using(
      await StateEncoder.fit(cleanEvents(histories.flat()), encoderOptions),
      async (fitted) => ({
        saved: await fitted.export(),
        losses: fitted.curve.map(({ logLoss }) => logLoss),
      }),
    ),
  predict: (saved) =>
    using(new StateEncoder(saved), async (loaded) => {
      const { state, mastery } = await loaded.encode(
        histories.slice(5, 9).map((history) => loaded.recall(history)),
      );
      return { state, mastery };
    }),
};

/**
 * Every backend is given the same clone of the logging policy. Cloning starts where some gradients
 * are pure rounding, which Adam scales up, so no two backends would take the same steps.
 */
export async function prepareModels(): Promise<Record<string, Model>> {
  const clone = await using(
    await cloneBehavior(decisions, { steps: 2 }),
    async ({ saved }) => saved,
  );
  // With fewer distinct states than a batch has rows, CQL takes another path.
  const discrete = { ...decisions, state: decisions.state.map(Math.sign) };
  return { cql: cql(clone, decisions), discreteCql: cql(clone, discrete), ppo, encoder };
}
