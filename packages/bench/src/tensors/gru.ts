import { Random } from "@lp/core";
import { cleanEvents } from "@lp/encoding";
import { englishCourse, simulateEvents } from "@lp/simulator";
import { StateEncoder } from "@lp/state-encoder";
import {
  Adam,
  compile,
  dense,
  gru,
  init,
  type ParameterSpec,
  Parameters,
  tf,
  toTensor,
} from "@lp/tensor";
import { median, time } from "../timing.ts";

export interface GruSizes {
  batch: number;
  steps: number;
  inputs: number;
  hidden: number;
  attention: number;
  outputs: number;
}

export const paperSizes: GruSizes = {
  batch: 64,
  steps: 12,
  inputs: 128,
  hidden: 128,
  attention: 32,
  outputs: 96,
};

/** Times the model of `peers/gru_step.py`: a GRU, attention over its states, and a head of logits. */
export async function timeGru(
  { batch, steps, inputs, hidden, attention, outputs }: GruSizes,
  stepsPerRound: number,
  rounds: number,
): Promise<number> {
  const spec = (...shape: number[]): ParameterSpec => ({
    shape,
    init: init.uniform(hidden ** -0.5),
  });
  const parameters = new Parameters(
    {
      input: spec(inputs, 3 * hidden),
      inputBias: spec(3 * hidden),
      state: spec(hidden, 3 * hidden),
      stateBias: spec(3 * hidden),
      key: spec(hidden, attention),
      keyBias: spec(attention),
      query: spec(attention, 1),
      head: spec(hidden, outputs),
      headBias: spec(outputs),
    },
    1,
  );
  const random = Random.fromSeed(1);
  const x = toTensor({
    values: new Float32Array(batch * steps * inputs).map(() => random.normal()),
    shape: [batch, steps, inputs],
  });
  const labels = toTensor({
    values: new Float32Array(batch * outputs).map(() => random.integer(2)),
    shape: [batch, outputs],
  });
  const adam = new Adam(parameters);
  const step = compile(() =>
    adam.minimize((weights) => {
      const states = gru(
        dense(x, weights.input, weights.inputBias),
        weights.state,
        weights.stateBias,
      );
      const scores = dense(dense(states, weights.key, weights.keyBias, "tanh"), weights.query);
      const summary = tf.matMul(tf.softmax(tf.reshape(scores, [batch, 1, steps])), states);
      const logits = dense(tf.reshape(summary, [batch, hidden]), weights.head, weights.headBias);
      return { loss: tf.mean(tf.sub(tf.softplus(logits), tf.mul(logits, labels))) };
    }),
  );
  const round = (): Promise<unknown> => {
    for (let done = 1; done < stepsPerRound; done++) step.run();
    return step.read();
  };
  const milliseconds = (await time(round, rounds)) / stepsPerRound;
  for (const owned of [step, adam, parameters, x, labels]) owned.dispose();
  return milliseconds;
}

/** Times a step of `StateEncoder.fit` on a simulated course, with the packing of its batch. */
export async function timeEncoder(): Promise<number> {
  const log = cleanEvents(await simulateEvents(englishCourse(), { learners: 200, sessions: 6 }));
  const ticks: number[] = [];
  const onProgress = (): void => void ticks.push(performance.now());
  (await StateEncoder.fit(log, { maxSteps: 120, transitionSteps: 0, onProgress })).dispose();
  return median(ticks.slice(1).map((tick, at) => tick - ticks[at]));
}
