import { Random } from "@lp/core";
import { expect } from "vitest";
import { compile, init, Parameters, tf, toTensor, useBackend } from "../src/index.ts";

function randomValues(shape, seed = 1) {
  const random = Random.fromSeed(seed);
  return {
    values: new Float32Array(tf.util.sizeFromShape(shape)).map(() => random.normal()),
    shape,
  };
}

/** Integers from `low` up to `end`, as a tensor. */
export function integers(shape, low, end, seed = 1) {
  const random = Random.fromSeed(seed);
  const values = new Int32Array(tf.util.sizeFromShape(shape));
  return toTensor({ values: values.map(() => low + random.integer(end - low)), shape });
}

/** Within `tolerance` of the largest expected value, entry by entry. */
export function expectClose(actual, expected, tolerance = 2e-5) {
  expect(actual.length).toBe(expected.length);
  const scale = expected.reduce(
    (most, value) => Math.max(most, value > -1e29 ? Math.abs(value) : 0),
    1,
  );
  const wrong = expected.findIndex(
    (value, at) => !(Math.abs(actual[at] - value) <= tolerance * scale),
  );
  if (wrong >= 0) expect.fail(`Entry ${wrong} is ${actual[wrong]}, not ${expected[wrong]}.`);
}

/** The value of `op` on random tensors of these shapes, and the gradient of a random mix of it. */
export async function valueAndGradient(shapes, op) {
  const specs = Object.fromEntries(
    shapes.map((shape, at) => [`x${at}`, { shape, init: init.normal(0.7) }]),
  );
  const parameters = new Parameters(specs, 1);
  const run = compile(() =>
    parameters.gradient((weights) => {
      const value = op(...Object.values(weights));
      return { value, loss: tf.sum(tf.mul(value, toTensor(randomValues(value.shape, 2)))) };
    }),
  );
  // What is returned comes from a replay on other weights than those it was recorded with.
  if (tf.getBackend() === "simd") await run.read();
  parameters.import(randomValues([parameters.size], 3).values.map((value) => 0.7 * value));
  const result = await run.read();
  run.dispose();
  parameters.dispose();
  return result;
}

/** Checks `op` on a backend against the plain JavaScript one, where every op is its definition. */
export async function expectParity(shapes, op, backend = "simd", tolerance = undefined) {
  await useBackend("cpu");
  const expected = await valueAndGradient(shapes, op);
  await useBackend(backend);
  const before = tf.memory().numTensors;
  const actual = await valueAndGradient(shapes, op);
  expect(tf.memory().numTensors).toBe(before);
  expectClose(actual.value, expected.value, tolerance);
  expectClose(actual.gradient, expected.gradient, tolerance);
}
