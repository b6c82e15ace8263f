import { DivergenceError, type JobOptions, Random } from "@lp/core";
import { Adam, stopGradient, tf } from "@lp/tensor";
import { compileGroups, type EventBlocks, type QueryBlocks, type Tensors } from "./batch.ts";
import { type Chunk, chunkCount, chunksOf, type Piece } from "./lanes.ts";
import { predictionQuality } from "./metrics.ts";
import { answerLogits, embedResources, transition, type Weights } from "./network.ts";
import { Carry, type Network, predictPieces } from "./sequences.ts";
import type { Training } from "./settings.ts";

/** The validation learners' log loss after some gradient steps. Step 0 is the knowledge model. */
export interface TrainingPoint {
  step: number;
  logLoss: number;
}

type Loss = (
  weights: Weights,
  states: tf.Tensor,
  events: Tensors<EventBlocks>,
  next: Tensors<QueryBlocks>,
) => tf.Tensor;

const checks = 6;
/** Training stops after this many checks in a row that are no better than the best. */
const patience = 3;
/** How often an item's own embedding is hidden, so that the network also copes with new items. */
const itemDropout = 0.1;

/** Trains on next-answer prediction and keeps the best weights, then fits eq. 8 to their states. */
export async function trainNetwork(
  network: Network,
  pieces: { training: Piece[]; validation: Piece[] },
  settings: Training,
  job: JobOptions,
): Promise<TrainingPoint[]> {
  const { parameters, architecture } = network;
  const perEpoch = chunkCount(pieces.training, architecture.window) / settings.batchSize;
  // With nothing to validate on, nothing could show that the network does more than memorize.
  const steps =
    pieces.validation.length > 0
      ? Math.min(
          settings.maxSteps,
          Math.max(settings.minSteps, Math.ceil(settings.epochs * perEpoch)),
        )
      : 0;
  const curve: TrainingPoint[] = [];
  let best = { weights: await parameters.export(), logLoss: Infinity, check: 0 };
  const validate = async (step: number): Promise<boolean> => {
    const [predicted, outcomes]: number[][] = [[], []];
    await predictPieces(network, pieces.validation, ({ outcome }, probability) => {
      if (Number.isNaN(probability))
        throw new DivergenceError("The state encoder diverged. Lower learningRate.");
      predicted.push(probability);
      outcomes.push(outcome);
    });
    const { logLoss } = predictionQuality(predicted, outcomes);
    curve.push({ step, logLoss });
    if (logLoss < best.logLoss)
      best = { weights: await parameters.export(), logLoss, check: curve.length };
    return curve.length - best.check < patience;
  };

  if (steps > 0) {
    await validate(0);
    await descend(network, pieces.training, answerLoss, { ...settings, steps }, async (step) => {
      job.signal?.throwIfAborted();
      job.onProgress?.({ stage: "Training the state encoder", done: step, total: steps });
      return step === steps || step % Math.ceil(steps / checks) === 0 ? validate(step) : true;
    });
    parameters.import(best.weights);
  }
  const last = { ...settings, steps: settings.transitionSteps, learningRate: 0.01, weightDecay: 0 };
  if (last.steps > 0 && architecture.window > 1)
    await descend(network, pieces.training, transitionLoss, last);
  return curve;
}

async function descend(
  { architecture, vocabulary, parameters }: Network,
  pieces: readonly Piece[],
  loss: Loss,
  { steps, batchSize, learningRate, weightDecay, seed }: Training & { steps: number },
  afterStep?: (step: number) => Promise<boolean>,
): Promise<void> {
  const random = Random.fromSeed(seed, "state encoder");
  const lanes = Math.min(batchSize, pieces.length);
  const carry = new Carry(architecture, lanes);
  const adam = new Adam(parameters, { weightDecay, maxGradientNorm: 1 });
  const program = compileGroups<Chunk["blocks"], "loss">((events, next, earlier) => {
    const result = adam.minimize((weights) => {
      const { states, carried } = carry.read(weights, events, earlier);
      return { loss: loss(weights, states, events, next), carried };
    });
    carry.keep(result.carried);
    return { loss: result.loss };
  });
  try {
    let step = 0;
    for (const { blocks } of chunksOf(
      shuffledForever(pieces, random),
      vocabulary,
      lanes,
      architecture.window,
    )) {
      for (const { values } of [blocks[0].tags, blocks[1].tags]) {
        for (let at = 1; at < values.length; at += 2)
          if (random.uniform() < itemDropout) values[at] = -1;
      }
      adam.setLearningRate(learningRate * Math.min((step + 1) / 10, 1 - step / steps));
      program.run(...blocks);
      step++;
      if ((await afterStep?.(step)) === false || step === steps) return;
    }
  } finally {
    for (const owner of [program, adam, carry]) owner.dispose();
  }
}

function* shuffledForever(pieces: readonly Piece[], random: Random): Generator<Piece> {
  for (;;) yield* random.shuffle([...pieces]);
}

const answerLoss: Loss = (weights, states, _events, next) => {
  const { byMastery, full } = answerLogits(weights, states, next);
  const crossEntropy = (logits: tf.Tensor): tf.Tensor =>
    tf.sub(tf.softplus(logits), tf.mul(logits, next.outcome));
  return tf.mean(
    tf.mul(tf.add(crossEntropy(full), tf.mul(crossEntropy(byMastery), 0.25)), next.weight),
  );
};

const transitionLoss: Loss = (weights, states, events) => {
  const steps = (states.shape[1] as number) - 1;
  const from = (tensor: tf.Tensor, step: number, width = -1): tf.Tensor =>
    tf.slice(stopGradient(tensor), [0, step, 0], [-1, steps, width]);
  const resources = from(embedResources(weights, events), 1);
  const predicted = transition(weights, from(states, 0), resources, from(events.feedback, 1));
  const isEvent = from(events.behaviour, 1, 1);
  return tf.mean(tf.mul(tf.square(tf.sub(predicted, from(states, 1))), isEvent));
};
