import { describe, expect, test } from "vitest";
import { Adam, compile, gru, init, Parameters, tf, useBackend } from "../src/index.ts";
import { expectClose } from "./compare.ts";

const wave = (length, frequency) =>
  Float32Array.from({ length }, (_, at) => Math.sin(frequency * (at + 1)));
const specs = { first: { shape: [2] }, second: { shape: [1, 3] } };
const quartic = ({ first, second }) => ({
  loss: tf.add(...[first, second].map((x) => tf.sum(tf.square(tf.square(x))))),
});

describe.each(["simd", "cpu"])("on %s", (backend) => {
  // The expected values here and for the GRU were computed by PyTorch 2.13 in double precision.
  test("Adam takes the steps of clip_grad_norm_, AdamW and lerp_", async () => {
    await useBackend(backend);
    const before = tf.memory().numTensors;
    const parameters = new Parameters(specs, wave(5, 1));
    const target = parameters.clone();
    const adam = new Adam(parameters, {
      learningRate: 0.1,
      weightDecay: 0.2,
      maxGradientNorm: 2.5,
      target,
      polyak: 0.25,
    });
    const step = compile(() => adam.minimize(quartic));
    for (let index = 0; index < 4; index++) {
      if (index === 2) adam.setLearningRate(0.03);
      step.run();
    }
    expectClose(
      await parameters.export(),
      [0.544083, 0.608024, -0.058109, -0.464528, -0.65489],
      2e-6,
    );
    expectClose(await target.export(), [0.672663, 0.738369, 0.020873, -0.590745, -0.786476], 2e-6);
    for (const owned of [step, adam, parameters, target]) owned.dispose();
    expect(tf.memory().numTensors).toBe(before);
  });

  test("gru gives the states of torch.nn.GRU, and holds the last through padding", async () => {
    await useBackend(backend);
    const states = (length) =>
      gru(
        tf.tensor(wave(18, 1), [1, 3, 6]),
        tf.tensor(wave(12, 2), [2, 6]),
        tf.tensor(wave(6, 3)),
        {
          initial: tf.tensor(wave(2, 4), [1, 2]),
          lengths: tf.tensor([length], [1], "int32"),
        },
      ).data();
    expectClose(
      await states(3),
      [-0.449261, -0.383478, -0.460577, -0.552696, -0.473238, -0.625118],
      2e-6,
    );
    expectClose(
      await states(1),
      [-0.449261, -0.383478, -0.449261, -0.383478, -0.449261, -0.383478],
      2e-6,
    );
  });

  test("training that is saved and resumed ends exactly where unbroken training does", async () => {
    await useBackend(backend);
    const train = async (steps, start, state) => {
      const parameters = new Parameters(specs, start);
      const adam = new Adam(parameters, { learningRate: 0.1 });
      if (state) adam.import(state);
      for (let step = 0; step < steps; step++) tf.dispose(adam.minimize(quartic));
      return [await parameters.export(), await adam.export()];
    };
    expect(await train(3, ...(await train(2, wave(5, 1))))).toEqual(await train(5, wave(5, 1)));
  });

  test("weights that were taken out stay as they were, and an unused one has no gradient", async () => {
    await useBackend(backend);
    const parameters = new Parameters(specs, wave(5, 1));
    const adam = new Adam(parameters);
    const step = compile(() => adam.minimize(quartic));
    step.run();
    const [{ first }, exported] = [parameters.tensors(), await parameters.export()];
    step.run();
    expect(await first.data()).toEqual(exported.slice(0, 2));
    const { gradient } = parameters.gradient(({ second }) => ({ loss: tf.sum(second) }));
    expect(Array.from(await gradient.data())).toEqual([0, 0, 1, 1, 1]);
  });
});

test("a parameter's start depends on the seed and its own name alone", async () => {
  const spec = { shape: [4], init: init.normal(1) };
  const alone = await new Parameters({ b: spec }, 1).export();
  expect((await new Parameters({ a: spec, b: spec }, 1).export()).slice(4)).toEqual(alone);
  expect(await new Parameters({ b: spec }, 2).export()).not.toEqual(alone);
});

test.each([
  [3, 7],
  [7, 3],
])("an orthogonal start of %i × %i is orthogonal in every member", async (rows, columns) => {
  const { x } = new Parameters(
    { x: { shape: [2, rows, columns], init: init.orthogonal(2) } },
    1,
  ).tensors();
  expectClose(
    await tf.matMul(x, x, rows > columns, rows < columns).data(),
    await tf.mul(tf.eye(3, 3, [2]), 4).data(),
  );
});

test("weights, state and settings that do not fit are refused", () => {
  const parameters = new Parameters(specs, 1);
  const other = new Parameters({ first: { shape: [4] } }, 1);
  expect(() => parameters.import(new Float32Array(4))).toThrow("has 5 weights, but 4 were given");
  expect(() =>
    new Adam(parameters).import({ steps: 1, mean: wave(4, 1), variance: wave(4, 1) }),
  ).toThrow("state is for 4");
  expect(() => new Adam(parameters, { learningRate: Number.NaN })).toThrow("learningRate must be");
  expect(() => new Adam(parameters, { target: other })).toThrow("target must be float32 [5]");
  expect(() => new Adam(parameters).update(tf.zeros([4]))).toThrow("gradient must be float32 [5]");
  expect(() => new Parameters({ x: { shape: [1.5] } }, 1)).toThrow(
    "A size of x must be a whole number",
  );
});
