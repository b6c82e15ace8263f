import fc from "fast-check";
import { expect, test } from "vitest";
import { dense, gru, tf, useBackend } from "../src/index.ts";
import { activeSimd } from "../src/simd/backend.ts";
import { Heap } from "../src/simd/heap.ts";
import { availableThreads } from "../src/simd/workers.ts";
import { valueAndGradient } from "./compare.ts";

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

test.skipIf(availableThreads() < 2)(
  "any number of threads gives the same bits, and idle ones rest",
  async () => {
    const run = async (threads) => {
      await useBackend("simd", { threads });
      return valueAndGradient(
        [[50, 7, 40], [40, 150], [50, 150], [150]],
        (x, input, hidden, bias) => gru(dense(tf.relu(x), input), hidden, bias),
      );
    };
    const alone = await run(1);
    const { machine } = activeSimd();
    expect(machine.tasksByWorkers()).toBe(0);
    for (let round = 0; round < 4 || machine.tasksByWorkers() === 0; round++) {
      const { value, gradient } = await run(2 + (round % 3));
      expect(Buffer.from(value.buffer).equals(Buffer.from(alone.value.buffer))).toBe(true);
      expect(Buffer.from(gradient.buffer).equals(Buffer.from(alone.gradient.buffer))).toBe(true);
    }

    await pause(500);
    const before = process.cpuUsage();
    await pause(400);
    expect(process.cpuUsage(before).user).toBeLessThan(100_000);
  },
);

test("a row's result does not depend on the batch around it", async () => {
  await useBackend("simd");
  const x = tf.relu(tf.randomNormal([300, 200], 0, 1, "float32", 1));
  const weights = tf.randomNormal([200, 77], 0, 1, "float32", 2);
  expect(await dense(tf.slice(x, 299), weights).data()).toEqual(
    await tf.slice(dense(x, weights), 299).data(),
  );
});

test("blocks never overlap, and freed ones join up again", () => {
  const heap = new Heap();
  const start = heap.allocate(1).pointer + 64;
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(5000), fc.boolean()), { maxLength: 60 }), (requests) => {
      const live = [];
      for (const [bytes, frees] of requests) {
        if (frees && live.length > 0) heap.release(live.splice(bytes % live.length, 1)[0]);
        else live.push(heap.allocate(bytes));
        const sorted = live.toSorted((a, b) => a.pointer - b.pointer);
        expect(
          sorted
            .slice(1)
            .every((block, at) => block.pointer >= sorted[at].pointer + sorted[at].bytes),
        ).toBe(true);
      }
      for (const block of live) heap.release(block);
      const whole = heap.allocate(1e6);
      expect(whole.pointer).toBe(start);
      heap.release(whole);
    }),
  );
});

test("addresses past 2 GB work, and a request past the limit is refused", async () => {
  await useBackend("simd");
  const { heap } = activeSimd();
  const filler = heap.allocate(2 ** 31);
  const y = tf.tidy(() =>
    tf.sum(dense(tf.ones([2 ** 18, 3]), tf.ones([3, 40]), undefined, "relu")),
  );
  expect(Array.from(await y.data())).toEqual([2 ** 18 * 120]);
  expect(() => tf.fill([2 ** 29], 1)).toThrow(/no room for 2048 MB more.*limit is 4096 MB/);
  heap.release(filler);
});
