// Equation numbers are those of Xu & Yin, doi:10.65102/is20261005.
import {
  dense,
  gru,
  init,
  maskedLogSoftmax,
  type ParameterSpec,
  type Parameters,
  sumRows,
  tf,
} from "@lp/tensor";
import type { EventBlocks, QuestionBlocks, ResourceBlocks } from "./blocks.ts";
import type { Tensors } from "./program.ts";
import { maxTypes } from "./resources.ts";
import type { Architecture } from "./settings.ts";
import { type Vocabulary, widths } from "./steps.ts";

export type Weights = Record<string, tf.Tensor>;

/** The weights, with all that fixes their shapes. */
export interface Network {
  architecture: Architecture;
  vocabulary: Vocabulary;
  parameters: Parameters;
}

const sizes = { behaviour: 24, knowledge: 32, feedback: 8, attention: 32, answer: 64 };

/** The width of what is carried from step to step: hidden states or, when pooling, fused inputs. */
export function carriedSize({ sequence, stateSize, resourceSize }: Architecture): number {
  return sequence === "gru" ? stateSize : fusedSize(resourceSize);
}

function fusedSize(resourceSize: number): number {
  return sizes.behaviour + resourceSize + sizes.knowledge + sizes.feedback;
}

/** Whatever adds to the knowledge model's logit starts at zero, so training starts from that model. */
export function parameterSpecs(
  architecture: Architecture,
  vocabulary: Vocabulary,
): Record<string, ParameterSpec> {
  const { stateSize, resourceSize } = architecture;
  const tags = maxTypes + vocabulary.itemRows.filter((row) => row >= 0).length;
  const zeros = (...shape: number[]): ParameterSpec => ({ shape });
  const layer = (inputs: number, outputs: number): ParameterSpec => ({
    shape: [inputs, outputs],
    init: init.uniform(1 / Math.sqrt(inputs)),
  });
  const table = (rows: number, width: number): ParameterSpec => ({
    shape: [rows, width],
    init: init.normal(0.05),
  });
  const recurrent = {
    gates: layer(fusedSize(resourceSize), 3 * stateSize),
    gatesBias: zeros(3 * stateSize),
    recurrence: layer(stateSize, 3 * stateSize),
    recurrenceBias: zeros(3 * stateSize),
    attention: layer(stateSize, sizes.attention),
    attentionBias: zeros(sizes.attention),
    attentionVector: layer(sizes.attention, 1),
  };
  return {
    resource: layer(widths.features, resourceSize),
    resourceBias: zeros(resourceSize),
    resourceSkills: table(vocabulary.skills, resourceSize),
    resourceTags: table(tags, resourceSize),
    behaviour: layer(widths.behaviour, sizes.behaviour),
    knowledge: layer(widths.knowledge, sizes.knowledge),
    masterySkills: table(vocabulary.skills, sizes.knowledge),
    surpriseSkills: table(vocabulary.skills, sizes.knowledge),
    surpriseTags: table(tags, sizes.knowledge),
    feedback: layer(widths.feedback, sizes.feedback),
    ...(architecture.sequence === "gru" && recurrent),
    state: layer(carriedSize(architecture) + widths.feedback, stateSize),
    stateBias: zeros(stateSize),
    mastery: zeros(vocabulary.skills, stateSize),
    matching: zeros(stateSize, resourceSize),
    answer: layer(stateSize + resourceSize + widths.query, sizes.answer),
    answerBias: zeros(sizes.answer),
    answerOutput: zeros(sizes.answer + widths.query, 1),
    answerOutputBias: zeros(1),
    transition: layer(stateSize + resourceSize + widths.feedback, stateSize),
    transitionBias: zeros(stateSize),
  };
}

/** Eq. 5: e = tanh(W_z z + b_z), with the sparse parts of z looked up. `[…, resourceSize]` */
export function embedResources(weights: Weights, resources: Tensors<ResourceBlocks>): tf.Tensor {
  const skills = sumRows(weights.resourceSkills, resources.skills, resources.skillShares);
  const sparse = tf.add(skills, sumRows(weights.resourceTags, resources.tags));
  return tf.tanh(tf.add(dense(resources.features, weights.resource, weights.resourceBias), sparse));
}

/** Eq. 10. K is the previous step's mastery of the event's own skills, so its cost is sparse. */
function fuse(
  weights: Weights,
  architecture: Architecture,
  events: Tensors<EventBlocks>,
  feedback: tf.Tensor,
): tf.Tensor {
  const { skills, skillShares, tags } = events;
  const given = architecture.knowledge ? events.knowledge : tf.zerosLike(events.knowledge);
  const column = (at: number): tf.Tensor => tf.slice(given, [0, 0, at], [-1, -1, 1]);
  const surprised = tf.add(
    sumRows(weights.surpriseSkills, skills, skillShares),
    sumRows(weights.surpriseTags, tags),
  );
  const mastered = sumRows(weights.masterySkills, skills, tf.mul(skillShares, column(1)));
  const knowledge = tf.add(
    dense(given, weights.knowledge),
    tf.add(tf.mul(surprised, column(0)), mastered),
  );
  const behaviour = dense(events.behaviour, weights.behaviour);
  return tf.concat(
    [behaviour, embedResources(weights, events), knowledge, dense(feedback, weights.feedback)],
    2,
  );
}

/**
 * Reads the next events of each history.
 *
 * @param events `[batch, steps, …]`, padded at the end.
 * @param earlier `[batch, past, carried]`: what the last steps before these left, oldest first.
 * @param seen `[batch, past]`: 1 where `earlier` is real.
 * @returns The `states` `[batch, steps, stateSize]`, and what each step leaves to be `carried`.
 */
export function advance(
  weights: Weights,
  architecture: Architecture,
  events: Tensors<EventBlocks>,
  earlier: tf.Tensor,
  seen: tf.Tensor,
): { states: tf.Tensor; carried: tf.Tensor } {
  const { window, sequence, attention } = architecture;
  const feedback = architecture.feedback ? events.feedback : tf.zerosLike(events.feedback);
  let carried = fuse(weights, architecture, events, feedback);
  if (sequence === "gru") {
    const latest = (seen.shape[1] as number) - 1;
    const last = tf.squeeze(tf.slice(earlier, [0, latest, 0], [-1, 1, -1]), [1]);
    const initial = tf.mul(last, tf.slice(seen, [0, latest], [-1, 1]));
    const gates = dense(carried, weights.gates, weights.gatesBias);
    carried = gru(gates, weights.recurrence, weights.recurrenceBias, { initial }); // Eq. 11.
  }
  let summary = carried;
  if (sequence === "pooled" || attention) {
    const all = tf.concat([earlier, carried], 1);
    const scores =
      sequence === "pooled"
        ? tf.zeros([all.shape[0], all.shape[1] as number, 1]) // Eq. 4 weighs the window evenly.
        : dense(
            dense(all, weights.attention, weights.attentionBias, "tanh"),
            weights.attentionVector,
          );
    summary = attend(all, scores, seen, window);
  }
  // Eq. 22, or the outer layer of eq. 4.
  const states = dense(tf.concat([summary, feedback], 2), weights.state, weights.stateBias, "tanh");
  return { states, carried };
}

/** Eq. 12 at every step: a softmax of `scores` over the real values of the window that ends there. */
function attend(values: tf.Tensor, scores: tf.Tensor, seen: tf.Tensor, window: number): tf.Tensor {
  const [batch, places] = values.shape as number[];
  const past = seen.shape[1] as number;
  const steps = places - past;
  const band = new Float32Array(steps * places);
  for (let step = 0; step < steps; step++) {
    const end = past + step + 1;
    band.fill(1, step * places + Math.max(0, end - window), step * places + end);
  }
  const real = tf.reshape(tf.concat([seen, tf.ones([batch, steps])], 1), [batch, 1, places]);
  const mask = tf.mul(real, tf.tensor2d(band, [steps, places]));
  const spread = tf.mul(tf.reshape(scores, [batch, 1, places]), mask);
  return tf.matMul(tf.exp(maskedLogSoftmax(spread, mask)), values);
}

/** Eq. 13 before its sigmoid, less the carried logit that stands for b_k. `[batch, skills]` */
export function masteryShift(weights: Weights, state: tf.Tensor): tf.Tensor {
  return tf.matMul(state, weights.mastery, false, true);
}

/**
 * The logits `[batch, steps, 1]` of the next answers: `byMastery` from eq. 13 alone, which is how that
 * head is trained, and `full` with eq. 6's bilinear match and the counts as well.
 */
export function answerLogits(
  weights: Weights,
  states: tf.Tensor,
  next: Tensors<QuestionBlocks>,
): { byMastery: tf.Tensor; full: tf.Tensor } {
  const resources = embedResources(weights, next);
  const carried = tf.slice(next.query, [0, 0, 0], [-1, -1, 1]);
  const head = sumRows(weights.mastery, next.skills, next.skillShares);
  const byMastery = tf.add(carried, dot(states, head));
  const hidden = dense(
    tf.concat([states, resources, next.query], 2),
    weights.answer,
    weights.answerBias,
    "relu",
  );
  const rest = dense(
    tf.concat([hidden, next.query], 2),
    weights.answerOutput,
    weights.answerOutputBias,
  );
  const match = dot(dense(states, weights.matching), resources);
  return { byMastery, full: tf.add(byMastery, tf.add(match, rest)) };
}

function dot(first: tf.Tensor, second: tf.Tensor): tf.Tensor {
  return tf.sum(tf.mul(first, second), -1, true);
}

/** Eq. 8: the next state, from a state, a resource, and the result, gain and feedback in `feedback`. */
export function transition(
  weights: Weights,
  state: tf.Tensor,
  resource: tf.Tensor,
  feedback: tf.Tensor,
): tf.Tensor {
  const inputs = tf.concat([state, resource, feedback], state.rank - 1);
  return dense(inputs, weights.transition, weights.transitionBias, "tanh");
}
