import { neuralRegressor } from "@lp/cql";
import { prepareQ } from "@lp/ope";
import { tf, useBackend } from "@lp/tensor";
import { expect, test } from "vitest";
import { logOf, repeat } from "./logs.ts";

test("neural FQE finds the value of a two-state chain, and leaves nothing on the device", async () => {
  await useBackend("simd", { threads: 1 });
  const before = tf.memory().numTensors;
  // An action names the next state. State 1 pays 10, and the target policy always goes there.
  const episode = (index) =>
    repeat(3, (step) => {
      const state = (index >> step) % 2;
      return [state, (index >> (step + 1)) % 2, 10 * state];
    });
  const log = logOf(repeat(16, episode));
  const target = new Float32Array(96).map((_, cell) => cell % 2);
  const fitter = await prepareQ(log, { gamma: 0.5, regressor: neuralRegressor() });
  const q = await (await fitter.fit(target)).predict(log);
  expect(q[0]).toBeCloseTo(0 + 0.5 * 0 + 0.25 * 10, 0);
  expect(q[1]).toBeCloseTo(0 + 0.5 * 10 + 0.25 * 10, 0);
  expect(tf.memory().numTensors).toBe(before);
});
