import fc from "fast-check";
import { expect, test } from "vitest";
import { applyScaler, fitScaler, unscale } from "../src/index.ts";

const scaled = (values: number[]) => [...applyScaler(fitScaler(values, 1), values)];

test("the centre is the median and the spread the interpolated IQR", () => {
  // Quartiles 2.25 and 7 by linear interpolation.
  expect(fitScaler([1, 2, 3, 4, 8, 100], 1)).toEqual({ center: [3.5], scale: [4.75] });
});

test("an IQR of zero falls back on the standard deviation, then on 1", () => {
  expect(fitScaler([-3, 0, 0, 0, 0, 0, 0, 0, 3], 1).scale[0]).toBeCloseTo(Math.SQRT2, 12);
  expect(fitScaler([7, 7, 7], 1)).toEqual({ center: [7], scale: [1] });
  const rounding = [0, 0.3, 0.3, 0.3, 0.3, 0.1 + 0.2, 0.1 + 0.2, 0.1 + 0.2, 1];
  expect(fitScaler(rounding, 1).scale[0]).toBeGreaterThan(0.1);
});

test("a rare flag stays at 1, and a wild value stays moderate", () => {
  expect(scaled([1, ...Array(9999).fill(0)])[0]).toBe(1);
  expect(scaled([1e12, 1, 2, 3, 4, 5, 6])[0]).toBeLessThan(40);
});

test("a feature's origin and unit have no effect, and scaling can be undone", () => {
  const values = fc.array(fc.integer({ min: -50, max: 50 }), { minLength: 1 });
  fc.assert(
    fc.property(
      values,
      fc.constantFrom(0, 1e3, 1e9),
      fc.constantFrom(1e-6, 1, 100),
      (list, shift, factor) => {
        const plain = scaled(list);
        const moved = scaled(list.map((value) => (value + shift) * factor));
        const scaler = fitScaler(list, 1);
        list.forEach((value, index) => {
          expect(moved[index]).toBeCloseTo(plain[index], 4);
          expect(unscale(scaler, 0, plain[index])).toBeCloseTo(value, 3);
        });
      },
    ),
  );
});
