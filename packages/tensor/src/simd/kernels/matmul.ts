import type { Activation } from "../../ops/dense.ts";
import { tf } from "../../tf.ts";
import type { SimdBackend } from "../backend.ts";
import { blockRows, Kernel, Operation, panelColumns, Reduction } from "../codes.ts";
import { map } from "./elementwise.ts";
import { reduce } from "./reduce.ts";
import { type SimdKernel, sizeOf } from "./shared.ts";

const activations = {
  linear: { forward: Operation.Identity, backward: Operation.Identity },
  relu: { forward: Operation.Relu, backward: Operation.ReluGradient },
  tanh: { forward: Operation.Tanh, backward: Operation.TanhGradient },
  sigmoid: { forward: Operation.Sigmoid, backward: Operation.SigmoidGradient },
};

interface Product extends Partial<tf.BatchMatMulAttrs> {
  bias?: tf.TensorInfo;
  activation?: Activation;
}

/** Fewer multiplications than this take less time than waking another thread. */
const taskWork = 400_000;

/** Halves tasks until there are enough to share evenly, or they are too small to be worth it. */
function taskShape(batch: number, rows: number, depth: number, columns: number): [number, number] {
  let [rowTasks, columnTasks] = [Math.ceil(rows / blockRows), 1];
  const work = batch * rows * depth * Math.max(columns, 8);
  for (let tasks = batch * rowTasks; tasks < 12 && work / tasks > taskWork; tasks *= 2) {
    // Each task packs its own part of both matrices, so near-square tasks repeat the least.
    if (columns / columnTasks >= Math.max(4 * panelColumns, (2 * rows) / rowTasks))
      columnTasks *= 2;
    else if (rows / rowTasks >= (tasks < 4 ? 16 : 64)) rowTasks *= 2;
    else break;
  }
  return [
    4 * Math.ceil(rows / rowTasks / 4),
    panelColumns * Math.ceil(columns / columnTasks / panelColumns),
  ];
}

/**
 * A weight gradient sums over the rows of a batch. Dividing those among tasks, as the forward pass
 * did, leaves each core with data that it already holds. The parts are then added in order.
 */
function depthOfPart(batch: number, rows: number, depth: number, columns: number): number {
  const parts = Math.min(24 / batch, 2 ** 19 / (batch * rows * columns));
  return parts < 2 ? depth : Math.min(depth, blockRows * Math.ceil(depth / parts / blockRows));
}

function multiply(
  backend: SimdBackend,
  a: tf.TensorInfo,
  b: tf.TensorInfo,
  product: Product,
): tf.TensorInfo | undefined {
  const { transposeA, transposeB, bias, activation = "linear" } = product;
  const [rows, depth] = transposeA ? a.shape.slice(-2).reverse() : a.shape.slice(-2);
  const [bDepth, columns] = transposeB ? b.shape.slice(-2).reverse() : b.shape.slice(-2);
  const batchShape = tf.backend_util.assertAndGetBroadcastShape(
    a.shape.slice(0, -2),
    b.shape.slice(0, -2),
  );
  const batch = sizeOf(batchShape);
  const [aBatch, bBatch] = [a, b].map(({ shape }) => sizeOf(shape.slice(0, -2)));
  const plain =
    [aBatch, bBatch].every((count) => count === 1 || count === batch) && a.dtype === "float32";
  if (!plain || depth !== bDepth || depth === 0) return undefined;
  const shape = [...batchShape, rows, columns];
  if (sizeOf(shape) === 0) return backend.output(shape);
  if ((transposeB && rows === 1) || (transposeA && columns === 1)) {
    return { ...multiplySwapped(backend, a, b, product), shape };
  }
  const taskDepth = transposeA ? depthOfPart(batch, rows, depth, columns) : depth;
  const parts = Math.ceil(depth / taskDepth);
  const out = backend.output([batch, parts, rows * columns]);
  const [taskRows, taskColumns] = taskShape(batch * parts, rows, taskDepth, columns);
  backend.launch(
    Kernel.MatMul,
    batch * parts * Math.ceil(rows / taskRows) * Math.ceil(columns / taskColumns),
    [
      4 * columns,
      ...(transposeA ? [4, 4 * rows] : [4 * depth, 4]),
      ...(transposeB ? [4, 4 * depth] : [4 * columns, 4]),
      activations[activation].forward,
      ...[out, a, b, bias].map((tensor) => backend.pointer(tensor)),
      ...[rows, depth, columns],
      aBatch > 1 ? 4 * rows * depth : 0,
      bBatch > 1 ? 4 * depth * columns : 0,
      ...[taskRows, taskColumns, taskDepth],
    ],
    batch * rows * depth * columns > taskWork,
  );
  const sum = reduce(backend, Reduction.Sum, out, 1, false) as tf.TensorInfo;
  backend.disposeData(out.dataId);
  return { ...sum, shape };
}

/** A vector reads the same as its transpose, so a Bᵀ is B aᵀ, for which no matrix is turned. */
function multiplySwapped(
  backend: SimdBackend,
  a: tf.TensorInfo,
  b: tf.TensorInfo,
  { transposeA, transposeB }: Product,
): tf.TensorInfo {
  const turned = ({ dataId, dtype, shape }: tf.TensorInfo): tf.TensorInfo => ({
    dataId,
    dtype,
    shape: [...shape.slice(0, -2), ...shape.slice(-2).reverse()],
  });
  return multiply(
    backend,
    transposeB ? b : turned(b),
    transposeA ? a : turned(a),
    {},
  ) as tf.TensorInfo;
}

export const matMulKernels: Record<string, SimdKernel> = {
  BatchMatMul: (backend, { a, b }, transposes: tf.BatchMatMulAttrs) =>
    multiply(backend, a, b, transposes),
  Dense: (backend, { x, weights, bias }, { activation }: Product) =>
    multiply(backend, x, weights, { bias, activation }),
  ActivationGradient: (backend, { dy, y }, { activation }: Required<Product>) =>
    map(backend, activations[activation].backward, "float32", dy, y),
};
