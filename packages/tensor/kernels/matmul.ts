// Matrix products with any transposes, a bias and an activation.
import { Operation, panelColumns } from "../src/simd/codes";
import { relu, sigmoid, tanh } from "./functions";
import { packedPanelBytes, packPanel, turn } from "./pack";
import {
  blockColumns,
  blockDepth,
  notesAt,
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

/** The part of a product that one pass of the tiles covers. It lies in the thread's scratch space. */
@unmanaged
class Block {
  rows: u32;
  depth: u32;
  columns: u32;
  /** Where it starts on the shared axis, and among the columns. */
  start: u32;
  first: u32;
  sums: usize;
  sumStride: usize;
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

/** Writes the block's sums to `out`, with the bias and the activation. */
function finish(product: Product, block: Block, out: usize, bias: usize): void {
  const activation = product.activation;
  const bytes: usize = block.columns << 2;
  let sums = block.sums;
  for (let rows = block.rows; rows > 0; rows--, out += product.outStride, sums += block.sumStride) {
    if (activation === Operation.Identity)
      inline.always(finishRow(Operation.Identity, out, sums, bias, bytes));
    else if (activation === Operation.Relu)
      inline.always(finishRow(Operation.Relu, out, sums, bias, bytes));
    else if (activation === Operation.Tanh)
      inline.always(finishRow(Operation.Tanh, out, sums, bias, bytes));
    else inline.always(finishRow(Operation.Sigmoid, out, sums, bias, bytes));
  }
}

/** Too few rows to repay packing b read it where it lies. */
function readsInPlace(product: Product, rows: u32): bool {
  return product.bDepthStride !== 0 && product.bColumnStride === 4 && rows <= 4;
}

/** The panel of b that starts at `column` of the block, which is packed first if need be. */
function panelOf(product: Product, block: Block, b: usize, fullDepth: u32, column: u32): usize {
  const first = block.first + column;
  if (product.bDepthStride === 0) {
    return b + (first / panelColumns) * packedPanelBytes(fullDepth) + block.start * panelStride;
  }
  const from = b + block.start * product.bDepthStride + first * product.bColumnStride;
  if (readsInPlace(product, block.rows)) return from;
  const to = scratch + panelAt;
  const width = min<u32>(panelColumns, block.columns - column);
  packPanel(to, from, product.bDepthStride, product.bColumnStride, block.depth, width);
  return to;
}

/** Adds the block's terms to its sums. */
function accumulate(product: Product, block: Block, a: usize, b: usize, fullDepth: u32): void {
  const rows = block.rows;
  const bytes: usize = block.depth << 2;
  const fresh = block.start === 0;
  const bStride = readsInPlace(product, rows) ? product.bDepthStride : panelStride;
  let left = a + block.start * product.aDepthStride;
  let stride = product.aRowStride;
  if (product.aDepthStride !== 4) {
    turn(scratch + turnedAt, turnedStride, left, product.aDepthStride, block.depth, rows);
    left = scratch + turnedAt;
    stride = turnedStride;
  }
  const sparse = block.columns >= 32 && (rows === 1 || looksSparse(left, stride, rows, bytes));
  if (sparse) listEntries(left, stride, rows, bytes, bStride);
  for (let column: u32 = 0; column < block.columns; column += panelColumns) {
    const width = min<u32>(panelColumns, block.columns - column);
    const panel = panelOf(product, block, b, fullDepth, column);
    const sums = block.sums + (column << 2);
    if (sparse && width > 16) sparsePanel(sums, block.sumStride, fresh, rows, panel);
    else densePanel(sums, block.sumStride, fresh, left, stride, rows, bytes, panel, bStride, width);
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
  depth: u32,
  first: u32,
  end: u32,
): void {
  const plain = product.activation === Operation.Identity && !bias;
  const block = changetype<Block>(scratch + notesAt);
  block.rows = rows;
  for (; first < end; first += blockColumns) {
    const columns = min(blockColumns, end - first);
    const to = out + (first << 2);
    // Tiles write whole pairs of rows and whole panels, so only such sums can go straight out.
    const direct = plain && rows % 2 === 0 && columns % panelColumns === 0;
    block.first = first;
    block.columns = columns;
    block.sums = direct ? to : scratch + sumsAt;
    block.sumStride = direct ? product.outStride : (((columns + 31) & ~31) << 2) + 64;
    for (block.start = 0; block.start < depth; block.start += blockDepth) {
      block.depth = min(blockDepth, depth - block.start);
      accumulate(product, block, a, b, depth);
    }
    if (!direct) finish(product, block, to, bias ? bias + (first << 2) : 0);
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
