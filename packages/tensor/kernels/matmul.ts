// Matrix products with any transposes, a bias and an activation.
import { Operation, panelColumns } from "../src/simd/codes";
import { relu, sigmoid, tanh } from "./functions";
import { packedPanelBytes, packPanel, turn } from "./pack";
import {
  blockColumns,
  blockDepth,
  panelAt,
  panelStride,
  scratch,
  sumsAt,
  turnedAt,
  turnedStride,
} from "./scratch";
import { densePanel, listEntries, nonZeroFlags, sparsePanel } from "./tiles";
import { add, storeUpTo } from "./vector";

/** out = activation(a · b + bias). Strides are in bytes, and each matrix has one stride of 4. */
@unmanaged
export class Product {
  outStride: usize;
  aRowStride: usize;
  aDepthStride: usize;
  /** 0 where b is already in panels. */
  bDepthStride: usize;
  bColumnStride: usize;
  activation: Operation;
}

@unmanaged
export class MatMulJob extends Product {
  out: usize;
  a: usize;
  b: usize;
  bias: usize;
  rows: u32;
  depth: u32;
  columns: u32;
  aBatchStride: usize;
  bBatchStride: usize;
  taskRows: u32;
  taskColumns: u32;
  /** Where this is less than `depth`, the output is [batch, parts, rows, columns], to be summed. */
  taskDepth: u32;
}

/** Judges from two rows whether skipping zeros will repay the cost of finding them. */
function looksSparse(a: usize, stride: usize, rows: u32, depthBytes: usize): bool {
  let nonZero: usize = 0;
  for (let at: usize = 0; at < depthBytes; at += 16) {
    nonZero += popcnt(nonZeroFlags(v128.load(a + at), depthBytes - at));
    nonZero += popcnt(nonZeroFlags(v128.load(a + (rows >> 1) * stride + at), depthBytes - at));
  }
  return nonZero * 3 < depthBytes; // Under two thirds of the 2 × depth entries.
}

function finishRow(
  activation: Operation,
  out: usize,
  sums: usize,
  bias: usize,
  bytes: usize,
): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    let value = v128.load(sums + at);
    if (bias) value = add(value, v128.load(bias + at));
    if (activation === Operation.Relu) value = relu(value);
    if (activation === Operation.Tanh) value = tanh(value);
    if (activation === Operation.Sigmoid) value = sigmoid(value);
    storeUpTo(out + at, value, bytes - at);
  }
}

function finish(
  product: Product,
  out: usize,
  sumStride: usize,
  bias: usize,
  rows: u32,
  bytes: usize,
): void {
  const activation = product.activation;
  let sums = scratch + sumsAt;
  for (let row: u32 = 0; row < rows; row++, out += product.outStride, sums += sumStride) {
    if (activation === Operation.Identity)
      inline.always(finishRow(Operation.Identity, out, sums, bias, bytes));
    else if (activation === Operation.Relu)
      inline.always(finishRow(Operation.Relu, out, sums, bias, bytes));
    else if (activation === Operation.Tanh)
      inline.always(finishRow(Operation.Tanh, out, sums, bias, bytes));
    else inline.always(finishRow(Operation.Sigmoid, out, sums, bias, bytes));
  }
}

/** Computes columns `first` up to `end` of at most `blockRows` rows. */
export function multiply(
  product: Product,
  out: usize,
  a: usize,
  b: usize,
  bias: usize,
  rows: u32,
  fullDepth: u32,
  first: u32,
  end: u32,
): void {
  const packed = product.bDepthStride === 0;
  // Too few rows to repay packing b read it where it lies.
  const inPlace = !packed && product.bColumnStride === 4 && rows <= 4;
  const bStride = inPlace ? product.bDepthStride : panelStride;
  for (; first < end; first += blockColumns) {
    const columns = min(blockColumns, end - first);
    const sumStride: usize = (((columns + 31) & ~31) << 2) + 64;
    for (let start: u32 = 0; start < fullDepth; start += blockDepth) {
      const depth = min(blockDepth, fullDepth - start);
      let left = a + start * product.aDepthStride;
      let leftStride = product.aRowStride;
      if (product.aDepthStride !== 4) {
        turn(scratch + turnedAt, turnedStride, left, product.aDepthStride, depth, rows);
        left = scratch + turnedAt;
        leftStride = turnedStride;
      }
      const sparse =
        columns >= 32 && (rows === 1 || looksSparse(left, leftStride, rows, depth << 2));
      if (sparse) listEntries(left, leftStride, rows, depth << 2, bStride);
      for (let column: u32 = 0; column < columns; column += panelColumns) {
        const width = min<u32>(panelColumns, columns - column);
        let panel = b + start * product.bDepthStride + (first + column) * product.bColumnStride;
        if (packed) {
          panel =
            b +
            ((first + column) / panelColumns) * packedPanelBytes(fullDepth) +
            start * panelStride;
        } else if (!inPlace) {
          packPanel(
            scratch + panelAt,
            panel,
            product.bDepthStride,
            product.bColumnStride,
            depth,
            width,
          );
          panel = scratch + panelAt;
        }
        const sums = scratch + sumsAt + (column << 2);
        if (sparse && width > 16) sparsePanel(sums, sumStride, start === 0, rows, panel);
        else
          densePanel(
            sums,
            sumStride,
            start === 0,
            left,
            leftStride,
            rows,
            depth << 2,
            panel,
            bStride,
            width,
          );
      }
    }
    finish(
      product,
      out + (first << 2),
      sumStride,
      bias ? bias + (first << 2) : 0,
      rows,
      columns << 2,
    );
  }
}

export function matMul(job: MatMulJob, task: u32): void {
  const rowTasks = (job.rows + job.taskRows - 1) / job.taskRows;
  const columnTasks = (job.columns + job.taskColumns - 1) / job.taskColumns;
  const column = (task % columnTasks) * job.taskColumns;
  const row = ((task / columnTasks) % rowTasks) * job.taskRows;
  const parts = (job.depth + job.taskDepth - 1) / job.taskDepth;
  const matrix = task / columnTasks / rowTasks;
  const start = (matrix % parts) * job.taskDepth;
  const batch = matrix / parts;
  multiply(
    job,
    job.out + (matrix * job.rows + row) * job.outStride,
    job.a + batch * job.aBatchStride + row * job.aRowStride + start * job.aDepthStride,
    job.b + batch * job.bBatchStride + start * job.bDepthStride,
    job.bias ? job.bias + batch * job.outStride : 0,
    min(job.taskRows, job.rows - row),
    min(job.taskDepth, job.depth - start),
    column,
    min(column + job.taskColumns, job.columns),
  );
}
