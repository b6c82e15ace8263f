import { tf } from "../tf.ts";

/**
 * Rows of `table`: an embedding lookup, or a minibatch of data that stays on the device.
 *
 * @param table `[rows, …]`, float32 or int32.
 * @param indices Any shape, int32. An index outside the table, such as −1, gives zeros.
 * @returns `[…indices.shape, …]`
 */
export function gatherRows(table: tf.Tensor, indices: tf.Tensor): tf.Tensor {
  return tf.tidy(() => {
    const flat = tf.reshape(indices, [-1]);
    const rows = tf.scalar(table.shape[0], "int32");
    const inside = tf.logicalAnd(tf.greaterEqual(flat, tf.scalar(0, "int32")), tf.less(flat, rows));
    const safe = tf.where(inside, flat, tf.zerosLike(flat));
    const picked = tf.gather(tf.reshape(table, [table.shape[0], -1]), safe);
    const kept = tf.where(tf.reshape(inside, [-1, 1]), picked, tf.zerosLike(picked));
    return tf.reshape(kept, [...indices.shape, ...table.shape.slice(1)]);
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
  return tf.tidy(() => {
    const rows = gatherRows(table, indices);
    return tf.sum(weights ? tf.mul(rows, tf.expandDims(weights, -1)) : rows, -2);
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
  return tf.tidy(() => tf.sum(tf.mul(gatherRows(table, indices), tf.expandDims(queries, -2)), -1));
}
