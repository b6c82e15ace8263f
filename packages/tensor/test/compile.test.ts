import { describe, expect, test } from "vitest";
import { assign, compile, tf, toTensor, useBackend } from "../src/index.ts";
import { activeSimd } from "../src/simd/backend.ts";

describe.each(["simd", "cpu"])("on %s, a compiled function", (backend) => {
  const reader = async (body) => {
    await useBackend(backend);
    const compiled = compile((...inputs) => ({ y: body(...inputs) }));
    return async (...inputs) => Array.from((await compiled.read(...inputs)).y);
  };

  test("sees each call's values, shapes and types", async () => {
    const read = await reader((x, scale) => tf.mul(x, scale));
    expect(await read(Float32Array.of(1, 2), 3)).toEqual([3, 6]);
    expect(await read(Float32Array.of(4, 5), 0.5)).toEqual([2, 2.5]);
    expect(await read(Int32Array.of(4, 5), 2)).toEqual([8, 10]);
    expect(await read({ values: Uint8Array.of(1, 0, 1), shape: [1, 3] }, 2)).toEqual([2, 0, 2]);
    expect(await read(Float32Array.of(7, 8), 1)).toEqual([7, 8]);
  });

  test("keeps each call's results, though they are awaited later", async () => {
    const read = await reader((x) => tf.neg(x));
    expect(await Promise.all([read(1), read(2), read(3)])).toEqual([[-1], [-2], [-3]]);
  });

  test("sees another tensor in an argument's place, and a variable's new values", async () => {
    await useBackend(backend);
    const offset = tf.variable(toTensor(10));
    const read = await reader((x) => tf.add(x, offset));
    const [first, second] = [toTensor(1), toTensor(2)];
    expect([await read(first), await read(second), await read(first)]).toEqual([[11], [12], [11]]);
    assign(offset, toTensor(20));
    expect(await read(first)).toEqual([21]);
    tf.tidy(() => offset.assign(toTensor(30)));
    expect(await read(first)).toEqual([31]);
  });

  test("sees tfjs's own assign, though the old values are still held", async () => {
    await useBackend(backend);
    const old = toTensor(1);
    const variable = tf.variable(old);
    const read = await reader(() => tf.neg(variable));
    expect(await read()).toEqual([-1]);
    variable.assign(toTensor(2));
    expect(await read()).toEqual([-2]);
  });

  test("changes a variable and nothing that it was made from", async () => {
    await useBackend(backend);
    const start = toTensor(1);
    const count = tf.variable(start);
    const read = await reader(() => {
      assign(count, tf.add(count, start));
      return count;
    });
    expect([await read(), await read(), await read()]).toEqual([[2], [3], [4]]);
  });

  test("sees the old values of a variable through what was taken from it before a change", async () => {
    await useBackend(backend);
    const pair = tf.variable(toTensor(Float32Array.of(1, 2)));
    const read = await reader(() => {
      const [first, second] = tf.split(pair, 2);
      assign(pair, tf.concat([second, first]));
      return first;
    });
    expect([await read(), await read(), await read()]).toEqual([[1], [2], [1]]);
  });

  test("may use ops that simd has no kernel for", async () => {
    const read = await reader((x) => tf.topk(tf.cumsum(tf.neg(x)), 1).values);
    expect([await read(Float32Array.of(1, 2)), await read(Float32Array.of(-1, -2))]).toEqual([
      [-1],
      [3],
    ]);
  });

  test("refuses values that do not fill their shape", async () => {
    await expect(
      (await reader((x) => x))({ values: new Float32Array(5), shape: [2, 3] }),
    ).rejects.toThrow("5 values do not fill the shape [2,3]");
  });
});

describe("on simd", () => {
  test("the body runs once for each shape", async () => {
    await useBackend("simd");
    let calls = 0;
    const compiled = compile((x) => ({ y: tf.add(x, 0 * calls++) }));
    for (const length of [1, 2, 1, 2, 1]) compiled.run(new Float32Array(length));
    expect(calls).toBe(2);
  });

  test("what a replay could not repeat is an error", async () => {
    await useBackend("simd");
    const variable = tf.variable(toTensor(0));
    expect(() => compile((x) => ({ y: tf.scalar(x.dataSync()[0]) })).run(1)).toThrow(
      "read a tensor's values",
    );
    expect(() => compile((x) => ({ y: tf.keep(tf.neg(x)) })).run(1)).toThrow("outlived it");
    expect(() => compile((x) => void variable.assign(tf.neg(x)) ?? {}).run(1)).toThrow(
      "outlived it",
    );
    expect(await compile((x) => ({ x })).read(4)).toEqual({ x: Float32Array.of(4) });
  });

  test("all memory comes back, even after an error", async () => {
    await useBackend("simd");
    const { heap } = activeSimd();
    const before = heap.bytesInUse;
    const compiled = compile((x) => ({ y: tf.sum(tf.reshape(tf.sin(tf.mul(x, 2)), [-1, 2]), 1) }));
    for (const length of [2, 8, 2, 100]) compiled.run(new Float32Array(length));
    expect(() => compiled.run(new Float32Array(3))).toThrow();
    compiled.dispose();
    expect(heap.bytesInUse).toBe(before);
  });

  test("endless new shapes do not use endless memory", async () => {
    await useBackend("simd", { threads: 1 });
    const { heap } = activeSimd();
    const before = heap.bytesInUse;
    // An output that is never written touches no memory, so this is quick.
    const compiled = compile(() => ({
      y: tf.engine().makeTensorFromTensorInfo(activeSimd().output([2 ** 24])),
    }));
    for (let length = 1; length < 100; length++) compiled.run(new Float32Array(length));
    expect(heap.bytesInUse - before).toBeLessThan(2 ** 30);
    compiled.dispose();
  });
});
