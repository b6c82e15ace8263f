import {
  checkNumber,
  type DecisionLog,
  type JobOptions,
  LpError,
  type Policy,
  Random,
  type StateBatch,
  selectEpisodes,
  statesOf,
} from "@lp/core";
import { Adam, compile, gatherRows, maskedLogSoftmax, pick, tf, toTensor } from "@lp/tensor";
import { expand, findLevels, inputCount, type Levels } from "./levels.ts";
import { drawBatch, inRounds } from "./loop.ts";
import { forward, inputTable, Network, type SavedNetwork } from "./network.ts";
import { checkLog, sampleEpisodes, stepsThatFit } from "./sample.ts";

export interface CloningOptions extends JobOptions {
  /** @defaultValue 1 */
  seed?: number;
  /** Gradient steps. @defaultValue from 500 to 3,000, by the size of the log */
  steps?: number;
}

export interface SavedClone {
  network: SavedNetwork;
  levels: Levels;
  /** For each action, whether the log ever shows it. */
  logged: boolean[];
  temperature: number;
}

/** A calibrated copy of the logging policy. It never takes an action that the log never shows. */
export class ClonedPolicy implements Policy {
  private readonly network: Network;

  constructor(readonly saved: SavedClone) {
    this.network = new Network(saved.network.shape, saved.network.weights);
  }

  probabilities(batch: StateBatch): Promise<Float32Array> {
    return softmaxRows(this.network, batch, this.saved);
  }

  dispose(): void {
    this.network.dispose();
  }
}

const hidden = 64;
const batchSize = 256;
const heldOutShare = 0.15;
const heldOutSteps = 10_000;
const stepsBetweenChecks = 100;
const temperatures = [0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 3];

/**
 * Behaviour cloning, and step 1 of Algorithm 1: fits μ(a|s) with a small network, whose stopping
 * point and temperature are chosen on held-out learners.
 *
 * Where propensities p were logged, the loss adds μ(a|s)/p to the cross-entropy. That term's mean is
 * 1 whatever the weights, and its gradient cancels the noise of the sampled actions.
 */
export async function cloneBehavior(
  log: DecisionLog,
  options: CloningOptions = {},
): Promise<ClonedPolicy> {
  checkLog(log);
  const { seed = 1, steps = Math.min(3000, 500 + Math.round(log.action.length / 25)) } = options;
  checkNumber("steps", steps, { integer: true, min: 1 });
  const random = Random.fromSeed(seed, "cloning");
  const logged = log.actions.map((_, action) => log.action.includes(action));
  const levels = findLevels(log);
  const { fitting, heldOut } = holdOut(log, random);
  const rows = fitting.action.map((_, row) => row);
  const actionCount = log.actions.length;

  const network = new Network(
    { members: 1, inputs: inputCount(levels), hidden, outputs: actionCount },
    seed,
  );
  const adam = new Adam(network.parameters, { maxGradientNorm: 1 });
  const state = toTensor(inputTable(expand(levels, fitting.state), rows.length));
  const open = new Uint8Array(rows.length * actionCount).map((_, cell) =>
    logged[cell % actionCount] ? (fitting.mask?.[cell] ?? 1) : 0,
  );
  const mask = toTensor({ values: open, shape: [rows.length, actionCount] });
  const logPropensity =
    fitting.propensity &&
    toTensor({ values: Float32Array.from(fitting.propensity, Math.log), shape: [rows.length, 1] });
  const update = compile((batch: tf.Tensor, action: tf.Tensor) =>
    adam.minimize((weights) => {
      const logits = forward(weights, gatherRows(state, batch));
      const taken = pick(maskedLogSoftmax(logits, gatherRows(mask, batch)), action);
      if (!logPropensity) return { loss: tf.neg(tf.mean(taken)) };
      const logRatio = tf.sub(taken, tf.reshape(gatherRows(logPropensity, batch), [-1]));
      return {
        loss: tf.mean(
          tf.sub(tf.mul(tf.exp(tf.minimum(logRatio, largestLogRatio)), ratioWeight), taken),
        ),
      };
    }),
  );

  const heldOutLoss = async (temperature: number): Promise<number> =>
    cloningLoss(
      heldOut,
      await softmaxRows(network, statesOf(heldOut), { levels, logged, temperature }),
    );
  try {
    let best = { loss: Infinity, weights: await network.parameters.export() };
    const schedule = {
      ...options,
      stage: "Modelling the logging policy",
      steps,
      learningRate: 0.01,
    };
    await inRounds(schedule, async (count, learningRate, done) => {
      adam.setLearningRate(learningRate);
      for (let step = 0; step < count; step++) {
        const batch = drawBatch(rows, batchSize, random);
        update.run(
          batch,
          batch.map((row) => fitting.action[row]),
        );
      }
      if (done > stepsBetweenChecks && done < steps && done % stepsBetweenChecks > 0) return;
      const loss = await heldOutLoss(1);
      if (loss < best.loss) best = { loss, weights: await network.parameters.export() };
    });
    network.parameters.import(best.weights);
    const losses: number[] = [];
    for (const temperature of temperatures) losses.push(await heldOutLoss(temperature));
    const temperature = temperatures[losses.indexOf(Math.min(...losses))];
    return new ClonedPolicy({ network: await network.export(), levels, logged, temperature });
  } finally {
    for (const owned of [update, adam, network, state, mask, logPropensity]) owned?.dispose();
  }
}

/** Just under 1, so that some pressure remains against actions that a state never shows. */
const ratioWeight = 0.95;
/** Keeps one tiny propensity from taking over a batch. */
const largestLogRatio = 4;

function cloningLoss(
  { action, actions, propensity }: DecisionLog,
  probabilities: Float32Array,
): number {
  let sum = 0;
  action.forEach((taken, row) => {
    const probability = probabilities[row * actions.length + taken];
    sum -= Math.log(probability);
    if (propensity)
      sum += ratioWeight * Math.min(probability / propensity[row], Math.exp(largestLogRatio));
  });
  return sum / action.length;
}

function holdOut(log: DecisionLog, random: Random): { fitting: DecisionLog; heldOut: DecisionLog } {
  const share = Math.min(heldOutShare, heldOutSteps / log.action.length);
  const held = log.learners.map(() => random.uniform() < share);
  const [rest, heldOut] = [false, true].map((side) =>
    selectEpisodes(log, (episode) => held[log.episodeLearner[episode]] === side),
  );
  // With a handful of learners, one side can be empty.
  if (rest.action.length === 0 || heldOut.action.length === 0)
    return { fitting: log, heldOut: log };
  return { fitting: sampleEpisodes(rest, stepsThatFit(log), random), heldOut };
}

/** No open action's probability falls to zero, which no importance ratio could divide by. */
const lowestLogit = -20;

async function softmaxRows(
  network: Network,
  { rows, state, mask }: StateBatch,
  { levels, logged, temperature }: Omit<SavedClone, "network">,
): Promise<Float32Array> {
  const [inputs, { outputs }] = [levels.length, network.shape];
  if (state.length !== rows * inputs || (mask && mask.length !== rows * outputs)) {
    throw new LpError(
      `Expected ${rows} rows of ${inputs} features and, in any mask, ${outputs} actions; got ${state.length} features in all${mask ? ` and ${mask.length} flags` : ""}.`,
    );
  }
  const probabilities = new Float32Array(rows * outputs);
  await network.eachRow(expand(levels, state), rows, (row, logits, start) => {
    const first = row * outputs;
    const isOpen = (action: number): boolean => logged[action] && mask?.[first + action] !== 0;
    let highest = -Infinity;
    for (let action = 0; action < outputs; action++) {
      if (isOpen(action)) highest = Math.max(highest, logits[start + action]);
    }
    let total = 0;
    for (let action = 0; action < outputs; action++) {
      if (!isOpen(action)) continue;
      probabilities[first + action] = Math.exp(
        Math.max(lowestLogit, (logits[start + action] - highest) / temperature),
      );
      total += probabilities[first + action];
    }
    for (let action = 0; action < outputs && total > 0; action++)
      probabilities[first + action] /= total;
  });
  if (state.some((value) => !Number.isFinite(value))) {
    throw new LpError(
      "A state has a feature that is not a finite number. Fill in what is missing.",
    );
  }
  return probabilities;
}
