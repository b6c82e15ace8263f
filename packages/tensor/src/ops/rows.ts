import { tf } from "../tf.ts";
import { checkShape, defineGradient, hasKernel, runKernel, stopGradient } from "./fused.ts";

const { sizeFromShape } = tf.util;

/**
 * Rows of `table`: an embedding lookup, or a minibatch of data that stays on the device.
 *
 * @param table `[rows, …]`, float32 or int32.
 * @param indices Any shape, int32. An index outside the table, such as −1, gives zeros.
 * @returns `[…indices.shape, …]`
 */
export function gatherRows(table: tf.Tensor, indices: tf.Tensor): tf.Tensor {
  checkShape(
    "gatherRows",
    "table",
    table,
    table.shape,
    table.dtype === "int32" ? "int32" : "float32",
  );
  checkShape("gatherRows", "indices", indices, indices.shape, "int32");
  return tf.tidy(() => {
    const [rows, ...rowShape] = table.shape;
    const inputs = {
      table: tf.reshape(table, [rows, sizeFromShape(rowShape)]),
      indices: tf.reshape(stopGradient(indices), [indices.size, 1]),
    };
    const picked = hasKernel("GatherRows")
      ? runKernel("GatherRows", inputs)
      : plainGather(inputs.table, inputs.indices);
    return tf.reshape(picked, [...indices.shape, ...rowShape]);
  });
}

/**
 * Weighted sums of rows, Σⱼ weights[…, j] × table[indices[…, j]]: an embedding bag.
 *
 * @param table `[rows, width]`
 * @param indices `[…, bag]`, int32. Pad a bag with −1.
 * @param weights `[…, bag]`. Without it, every weight is 1.
 * @returns `[…, width]`
 */
export function sumRows(table: tf.Tensor, indices: tf.Tensor, weights?: tf.Tensor): tf.Tensor {
  checkShape("sumRows", "table", table, [table.shape[0], table.shape[table.rank - 1]]);
  checkShape("sumRows", "indices", indices, indices.shape, "int32");
  checkShape("sumRows", "weights", weights, indices.shape);
  return tf.tidy(() => {
    const scales = weights ?? tf.ones(indices.shape);
    if (!hasKernel("SumRows"))
      return tf.sum(tf.mul(gatherRows(table, indices), tf.expandDims(scales, -1)), -2);
    const sums = runKernel("SumRows", {
      table,
      indices: asMatrix(stopGradient(indices)),
      weights: asMatrix(scales),
    });
    return tf.reshape(sums, [...indices.shape.slice(0, -1), table.shape[1] as number]);
  });
}

/**
 * Dot products with chosen rows, queries[…] · table[indices[…, j]]: the scores of a few items,
 * at no cost for the rest.
 *
 * @param table `[rows, width]`
 * @param indices `[…, count]`, int32. An index of −1 scores 0.
 * @param queries `[…, width]`
 * @returns `[…, count]`
 */
export function dotRows(table: tf.Tensor, indices: tf.Tensor, queries: tf.Tensor): tf.Tensor {
  const width = table.shape[table.rank - 1];
  checkShape("dotRows", "table", table, [table.shape[0], width]);
  checkShape("dotRows", "indices", indices, indices.shape, "int32");
  checkShape("dotRows", "queries", queries, [...indices.shape.slice(0, -1), width]);
  return tf.tidy(() => {
    if (!hasKernel("DotRows"))
      return tf.sum(tf.mul(gatherRows(table, indices), tf.expandDims(queries, -2)), -1);
    return tf.reshape(
      runKernel("DotRows", {
        table,
        indices: asMatrix(stopGradient(indices)),
        vectors: asMatrix(queries),
      }),
      indices.shape,
    );
  });
}

function asMatrix(x: tf.Tensor): tf.Tensor {
  return tf.reshape(x, [sizeFromShape(x.shape.slice(0, -1)), x.shape[x.rank - 1]]);
}

function plainGather(table: tf.Tensor, indices: tf.Tensor): tf.Tensor {
  const [first, end] = [0, table.shape[0]].map((index) => tf.scalar(index, "int32"));
  const inside = tf.logicalAnd(tf.greaterEqual(indices, first), tf.less(indices, end));
  const picked = tf.gather(table, tf.reshape(tf.where(inside, indices, first), [indices.size]));
  return tf.where(inside, picked, tf.zerosLike(picked));
}

/** Adds each bag's vector, weighted, to the rows that the bag names: the gradient of a table. */
function scatter(
  table: tf.Tensor,
  indices: tf.Tensor,
  vectors: tf.Tensor,
  weights?: tf.Tensor,
): tf.Tensor {
  return runKernel("ScatterRows", { indices, vectors, weights }, { rows: table.shape[0] });
}

defineGradient("GatherRows", ["table", "indices"], (dy, { table, indices }) => ({
  table: () => scatter(table, indices, dy),
}));

defineGradient("SumRows", ["table", "indices", "weights"], (dy, { table, indices, weights }) => ({
  table: () => scatter(table, indices, dy, weights),
  weights: () => dotRows(table, indices, dy),
}));

defineGradient("DotRows", ["table", "indices", "vectors"], (dy, { table, indices, vectors }) => ({
  table: () => scatter(table, indices, vectors, dy),
  vectors: () => sumRows(table, indices, dy),
}));
