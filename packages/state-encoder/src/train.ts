import { DivergenceError, type JobOptions, Random } from "@lp/core";
import { Adam, stopGradient, tf } from "@lp/tensor";
import type { EventBlocks, QuestionBlocks, ResourceBlocks } from "./blocks.ts";
import { Carry } from "./carry.ts";
import { type Chunk, chunkCount, chunkSteps, chunksOf, type Piece } from "./lanes.ts";
import { logLossOf } from "./metrics.ts";
import { answerLogits, embedResources, type Network, transition, type Weights } from "./network.ts";
import { predictPieces } from "./predict.ts";
import type { Examples } from "./prepare.ts";
import { compileGroups, type Tensors } from "./program.ts";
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
  next: Tensors<QuestionBlocks>,
) => tf.Tensor;

const checks = 6;
/** Training stops after this many checks in a row that are no better than the best. */
const patience = 3;
/** How often an item's own embedding is hidden, so that the network also copes with new items. */
const itemDropout = 0.1;
/** The learning rate climbs for this many steps. */
const warmUpSteps = 10;
/** The share of the loss that trains eq. 13 to predict an answer alone. */
const masteryLossWeight = 0.25;
const transitionTraining = { learningRate: 0.01, weightDecay: 0 };

/** Trains on next-answer prediction and keeps the best weights, then fits eq. 8 to their states. */
export async function trainNetwork(
  network: Network,
  examples: Examples,
  settings: Training,
  job: JobOptions,
): Promise<TrainingPoint[]> {
  const { epochs, minSteps, maxSteps, batchSize, transitionSteps } = settings;
  const { window } = network.architecture;
  const perEpoch = chunkCount(examples.training, window) / batchSize;
  const steps = Math.min(maxSteps, Math.max(minSteps, Math.ceil(epochs * perEpoch)));
  // With nothing to validate on, nothing could show that the network does more than memorize.
  const curve =
    steps > 0 && examples.validation.length > 0
      ? await trainOnAnswers(network, examples, { ...settings, steps }, job)
      : [];
  // A transition lies between two steps of one chunk.
  if (chunkSteps(examples.training, window) > 1) {
    const last = { ...settings, ...transitionTraining, steps: transitionSteps };
    for (const _step of descend(network, examples, transitionLoss, last)) {
      job.signal?.throwIfAborted();
    }
  }
  return curve;
}

async function trainOnAnswers(
  network: Network,
  examples: Examples,
  settings: Training & { steps: number },
  job: JobOptions,
): Promise<TrainingPoint[]> {
  const { parameters } = network;
  const { steps } = settings;
  const curve = [{ step: 0, logLoss: await validationLoss(network, examples) }];
  let best = { check: 0, weights: await parameters.export() };
  for (const step of descend(network, examples, answerLoss, settings)) {
    job.signal?.throwIfAborted();
    job.onProgress?.({ stage: "Training the state encoder", done: step, total: steps });
    if (step < steps && step % Math.ceil(steps / checks) !== 0) continue;
    const logLoss = await validationLoss(network, examples);
    const check = curve.push({ step, logLoss }) - 1;
    if (logLoss < curve[best.check].logLoss) best = { check, weights: await parameters.export() };
    if (check - best.check >= patience) break;
  }
  parameters.import(best.weights);
  return curve;
}

async function validationLoss(network: Network, { table, validation }: Examples): Promise<number> {
  let [total, answers] = [0, 0];
  await predictPieces(network, table, validation, (row, probability) => {
    total += logLossOf(probability, table.outcome.values[row]);
    answers++;
  });
  if (!Number.isNaN(total)) return total / answers;
  throw new DivergenceError("The state encoder diverged. Lower learningRate.");
}

/** Takes gradient steps, and yields how many it has taken after each. */
function* descend(
  { architecture, vocabulary, parameters }: Network,
  { table, training }: Examples,
  loss: Loss,
  { steps, batchSize, learningRate, weightDecay, seed }: Training & { steps: number },
): Generator<number> {
  const random = Random.fromSeed(seed, "state encoder");
  const shape = {
    lanes: Math.min(batchSize, training.length),
    steps: chunkSteps(training, architecture.window),
  };
  const chunks = chunksOf(vocabulary, table, shuffledForever(training, random), shape);
  const carry = new Carry(architecture, shape);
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
    for (let step = 0; step < steps; step++) {
      const [events, next, earlier] = (chunks.next().value as Chunk).blocks;
      hideItems(events, random);
      hideItems(next, random);
      adam.setLearningRate(learningRate * Math.min((step + 1) / warmUpSteps, 1 - step / steps));
      program.run(events, next, earlier);
      yield step + 1;
    }
  } finally {
    for (const owner of [program, adam, carry]) owner.dispose();
  }
}

function* shuffledForever(pieces: readonly Piece[], random: Random): Generator<Piece> {
  for (;;) yield* random.shuffle([...pieces]);
}

function hideItems({ tags: { values } }: ResourceBlocks, random: Random): void {
  for (let at = 1; at < values.length; at += 2) if (random.uniform() < itemDropout) values[at] = -1;
}

const answerLoss: Loss = (weights, states, _events, next) => {
  const { byMastery, full } = answerLogits(weights, states, next);
  const crossEntropy = (logits: tf.Tensor): tf.Tensor =>
    tf.sub(tf.softplus(logits), tf.mul(logits, next.outcome));
  const losses = tf.add(crossEntropy(full), tf.mul(crossEntropy(byMastery), masteryLossWeight));
  return tf.mean(tf.mul(losses, next.weight));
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
