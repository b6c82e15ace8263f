import { Random } from "@lp/core";
import { type PathAgent, PathEnvironment, type PathStart } from "@lp/pipeline";
import {
  type ActorCritic,
  Episodes,
  nameInputs,
  type Observation,
  ObservationTable,
  perceptron,
  type Scorer,
  type Tensors,
} from "@lp/ppo";
import { Adam, compile, dotRows, maskedLogSoftmax, pick, tf } from "@lp/tensor";
import { pathLength } from "../world.ts";

export interface DqnSettings {
  /** At the start; it falls to a tenth. */
  learningRate: number;
}

interface Transition {
  observation: Observation;
  action: number;
  reward: number;
  discount: number;
  next: Observation;
}

/** The usual Q-network: from the state, one output for each resource. */
export function resourceOutputs({ policy, curriculum }: PathAgent): Scorer {
  const { actions } = policy.scorer;
  const { state, summary, items } = policy.scorer.fields;
  const width = 64;
  const trunk = perceptron("trunk", [state.size + summary.size, 128, width], {
    activation: "relu",
  });
  const value = perceptron("value", [width, 1]);
  return {
    actions,
    fields: { state, summary, items },
    parameters: {
      ...trunk.parameters,
      ...value.parameters,
      outputs: { shape: [curriculum.items.length, width] },
    },
    forward(weights, inputs) {
      const hidden = tf.relu(trunk.apply(weights, tf.concat([inputs.state, inputs.summary], 1)));
      return {
        scores: dotRows(weights.outputs, tf.reshape(inputs.items, [-1, actions]), hidden),
        values: tf.reshape(value.apply(weights, hidden), [-1]),
      };
    },
  };
}

const batchSize = 64;
const capacity = 30_000;
/** Gradient steps for every 64 steps taken: as many as PPO's three epochs make. */
const replays = 3;
/** ε falls from 1 to 0.05 over this share of training. */
const exploreFor = 0.3;

/**
 * Dueling double DQN over the agent's own state, candidates and reward. It leaves `policy` ranking
 * by Q, and returns the mean reward of each `roundSteps` steps.
 *
 * Van Hasselt, Guez & Silver (2016); Wang et al. (2016).
 */
export async function trainDqn(
  agent: PathAgent,
  policy: ActorCritic,
  starts: readonly PathStart[],
  settings: DqnSettings & { steps: number; roundSteps: number; seed: number },
): Promise<number[]> {
  const random = Random.fromSeed(settings.seed, "dqn");
  const episodes = new Episodes(
    new PathEnvironment(agent, starts, { pathLength }),
    policy.scorer,
    random,
  );
  const learner = qLearner(policy);
  const replay: Transition[] = [];
  const curve: number[] = [];
  await episodes.start();
  for (let done = 0; done < settings.steps; ) {
    const progress = done / settings.steps;
    const epsilon = Math.max(0.05, 1 - progress / exploreFor);
    const seen = [...episodes.observations];
    const actions = (await policy.decide(seen)).map(({ action }, slot) =>
      random.uniform() < epsilon
        ? random.integer((seen[slot] as { items: number[] }).items.length)
        : action,
    );
    await episodes.step(actions, (slot, { observation: next, reward, terminated }) => {
      const round = Math.floor(done / settings.roundSteps);
      curve[round] = (curve[round] ?? 0) + reward / settings.roundSteps;
      const discount = terminated ? 0 : agent.settings.gamma;
      replay[done++ % capacity] = {
        observation: seen[slot],
        action: actions[slot],
        reward,
        discount,
        next,
      };
    });
    learner.adam.setLearningRate(settings.learningRate * (1 - 0.9 * progress));
    for (let update = 0; update < replays; update++) {
      learner.learn(Array.from({ length: batchSize }, () => replay[random.integer(replay.length)]));
    }
  }
  learner.dispose();
  return curve;
}

function qLearner({ scorer, parameters }: ActorCritic): {
  adam: Adam;
  learn(batch: Transition[]): void;
  dispose(): void;
} {
  const target = parameters.clone();
  const adam = new Adam(parameters, { target, polyak: 0.02, maxGradientNorm: 10 });
  function q(weights: Tensors, inputs: Tensors): tf.Tensor {
    const { scores, values } = scorer.forward(weights, inputs);
    const mean = tf.div(tf.sum(tf.mul(scores, inputs.mask), -1), tf.sum(inputs.mask, -1));
    return tf.add(scores, tf.reshape(tf.sub(values, mean), [-1, 1]));
  }
  const step = compile((...[actions, rewards, discounts, ...columns]: tf.Tensor[]) => {
    const [now, next] = [columns, columns.slice(columns.length / 2)].map((part) =>
      nameInputs(scorer, part),
    );
    const best = tf.argMax(maskedLogSoftmax(q(parameters.tensors(), next), next.mask), -1);
    const goal = tf.add(rewards, tf.mul(discounts, pick(q(target.tensors(), next), best)));
    return adam.minimize((weights) => ({
      loss: tf.mean(tf.square(tf.sub(pick(q(weights, now), actions), goal))),
    }));
  });
  const table = new ObservationTable(scorer);
  return {
    adam,
    learn(batch) {
      batch.forEach(({ observation, next }, row) => {
        table.write(observation, row);
        table.write(next, batchSize + row);
      });
      step.run(
        Int32Array.from(batch, ({ action }) => action),
        Float32Array.from(batch, ({ reward }) => reward),
        Float32Array.from(batch, ({ discount }) => discount),
        ...table.columns(0, batchSize),
        ...table.columns(batchSize, batchSize),
      );
    },
    dispose() {
      for (const owner of [step, adam, target]) owner.dispose();
    },
  };
}
