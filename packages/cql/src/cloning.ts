import {
  argmax,
  checkNumber,
  type DecisionLog,
  type JobOptions,
  Random,
  selectEpisodes,
  statesOf,
} from "@lp/core";
import { Adam, compile, gatherRows, maskedLogSoftmax, pick, tf, toTensor } from "@lp/tensor";
import { ClonedPolicy, type SavedClone, softmaxRows } from "./cloned-policy.ts";
import { usefulBatch } from "./defaults.ts";
import { expand, findLevels, inputCount } from "./levels.ts";
import { drawBatch, inRounds } from "./loop.ts";
import { forward, inputTable, Network } from "./network.ts";
import { checkLog, sampleEpisodes, stepsThatFit } from "./sample.ts";

/** The options of {@link cloneBehavior}. */
export interface CloningOptions extends JobOptions {
  /** @defaultValue 1 */
  seed?: number;
  /** Gradient steps. @defaultValue from 500 to 3,000, by the size of the log */
  steps?: number;
}

const hidden = 64;
const largestBatch = 256;
const learningRate = 0.01;
const heldOutShare = 0.15;
const heldOutSteps = 10_000;
const stepsBetweenChecks = 100;
const temperatures = [0.8, 0.9, 1, 1.1, 1.25, 1.5, 2, 3];
/** Just under 1, so that some pressure remains against actions that a state never shows. */
const ratioWeight = 0.95;
/** Keeps one tiny propensity from taking over a batch. */
const largestLogRatio = 4;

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
  const network = new Network(
    { members: 1, inputs: inputCount(levels), hidden, outputs: logged.length },
    seed,
  );
  const learner = imitator(network, fitting, { levels, logged }, random);
  const heldOutLoss = async (temperature: number): Promise<number> =>
    cloningLoss(
      heldOut,
      await softmaxRows(network, statesOf(heldOut), { levels, logged, temperature }),
    );
  try {
    let best = { loss: Infinity, weights: await network.parameters.export() };
    const schedule = { ...options, stage: "Modelling the logging policy", steps, learningRate };
    await inRounds(schedule, async (count, rate, done) => {
      learner.descend(count, rate);
      if (done > stepsBetweenChecks && done < steps && done % stepsBetweenChecks > 0) return;
      const loss = await heldOutLoss(1);
      if (loss < best.loss) best = { loss, weights: await network.parameters.export() };
    });
    network.parameters.import(best.weights);
    const fits: number[] = [];
    for (const temperature of temperatures) fits.push(-(await heldOutLoss(temperature)));
    const temperature = temperatures[argmax(fits)];
    return new ClonedPolicy({ network: await network.export(), levels, logged, temperature });
  } finally {
    learner.dispose();
    network.dispose();
  }
}

interface Imitator {
  descend(steps: number, learningRate: number): void;
  dispose(): void;
}

/** Puts `log` on the device, to take gradient steps toward its actions. */
function imitator(
  network: Network,
  log: DecisionLog,
  { levels, logged }: Pick<SavedClone, "levels" | "logged">,
  random: Random,
): Imitator {
  const rows = log.action.map((_, row) => row);
  const batchSize = usefulBatch(log, largestBatch);
  const adam = new Adam(network.parameters, { maxGradientNorm: 1 });
  const state = toTensor(inputTable(expand(levels, log.state), rows.length));
  const open = log.mask?.slice() ?? new Uint8Array(rows.length * logged.length).fill(1);
  for (const [action, shown] of logged.entries()) {
    for (let cell = action; !shown && cell < open.length; cell += logged.length) open[cell] = 0;
  }
  const mask = toTensor({ values: open, shape: [rows.length, logged.length] });
  const logPropensity =
    log.propensity &&
    toTensor({ values: new Float32Array(log.propensity.map(Math.log)), shape: [rows.length, 1] });
  const update = compile((batch: tf.Tensor, action: tf.Tensor) =>
    adam.minimize((weights) => {
      const logits = forward(weights, gatherRows(state, batch));
      const taken = pick(maskedLogSoftmax(logits, gatherRows(mask, batch)), action);
      if (!logPropensity) return { loss: tf.neg(tf.mean(taken)) };
      const logRatio = tf.sub(taken, tf.reshape(gatherRows(logPropensity, batch), [-1]));
      const ratio = tf.exp(tf.minimum(logRatio, largestLogRatio));
      return { loss: tf.mean(tf.sub(tf.mul(ratio, ratioWeight), taken)) };
    }),
  );
  return {
    descend(steps, rate): void {
      adam.setLearningRate(rate);
      for (let step = 0; step < steps; step++) {
        const batch = drawBatch(rows, batchSize, random);
        const taken = batch.map((row) => log.action[row]);
        update.run(batch, taken);
      }
    },
    dispose(): void {
      for (const owned of [update, adam, state, mask, logPropensity]) owned?.dispose();
    },
  };
}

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
