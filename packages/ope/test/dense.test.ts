import fc from "fast-check";
import { Matrix } from "ml-matrix";
import { expect, test } from "vitest";
import { crossProduct, multiply, sparseCrossProduct } from "../src/models/dense.ts";

const size = fc.integer({ min: 1, max: 9 });
const table = (length) =>
  fc.array(fc.integer({ min: -3, max: 3 }), { minLength: length, maxLength: length });
const operands = fc.tuple(size, size, size).chain(([rows, width, outputs]) =>
  fc.tuple(
    ...[
      [rows, width],
      [outputs, width],
      [rows, outputs],
    ].map(([height, breadth]) =>
      table(height * breadth).map((cells) => Matrix.from1DArray(height, breadth, cells)),
    ),
  ),
);
const flat = (matrix) => Float64Array.from(matrix.to1DArray(), (value) => value + 0);

test("tiled products match ml-matrix's at every edge", () => {
  fc.assert(
    fc.property(operands, ([x, weights, left]) => {
      const features = { rows: x.rows, width: x.columns, values: Float32Array.from(flat(x)) };
      expect(multiply(features, flat(weights))).toEqual(flat(x.mmul(weights.transpose())));
      for (const product of [crossProduct, sparseCrossProduct]) {
        expect(product(flat(left), left.columns, features)).toEqual(flat(left.transpose().mmul(x)));
      }
    }),
  );
});
