// Copies parts of matrices into the layouts that the tiles read fastest.
import { panelColumns } from "../src/simd/codes";
import { panelStride } from "./scratch";

/** to[column, row] = from[row, column], in squares of four, so both sizes are rounded up. */
export function turn(
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  rows: u32,
  columns: u32,
): void {
  for (let row: u32 = 0; row < rows; row += 4) {
    const first = from + row * fromStride;
    // Past the last row, the first is read again, as a long stride could leave the memory.
    const second = row + 1 < rows ? first + fromStride : first;
    const third = row + 2 < rows ? second + fromStride : first;
    const fourth = row + 3 < rows ? third + fromStride : first;
    let out = to + (row << 2);
    for (let at: usize = 0; at < columns << 2; at += 16, out += 4 * toStride) {
      const a = v128.load(first + at);
      const b = v128.load(second + at);
      const c = v128.load(third + at);
      const d = v128.load(fourth + at);
      const abLow = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
      const cdLow = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
      const abHigh = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
      const cdHigh = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
      v128.store(out, v128.shuffle<f64>(abLow, cdLow, 0, 2));
      v128.store(out + toStride, v128.shuffle<f64>(abLow, cdLow, 1, 3));
      v128.store(out + 2 * toStride, v128.shuffle<f64>(abHigh, cdHigh, 0, 2));
      v128.store(out + 3 * toStride, v128.shuffle<f64>(abHigh, cdHigh, 1, 3));
    }
  }
}

/** Copies b[depth, columns], of at most one panel's width, to `to`. One of its strides is 4. */
export function packPanel(
  to: usize,
  b: usize,
  depthStride: usize,
  columnStride: usize,
  depth: u32,
  columns: u32,
): void {
  if (columnStride !== 4) {
    turn(to, panelStride, b, columnStride, columns, depth);
    return;
  }
  for (const end = to + depth * panelStride; to < end; to += panelStride, b += depthStride) {
    for (let at: usize = 0; at < panelStride; at += 32) {
      v128.store(to + at, v128.load(b + at));
      v128.store(to + at, v128.load(b + at, 16), 16);
    }
  }
}

/** The bytes that one packed panel of a whole matrix takes. */
export function packedPanelBytes(depth: u32): usize {
  return ((depth + 3) & ~3) * panelStride;
}

@unmanaged
export class PackJob {
  out: usize;
  b: usize;
  depthStride: usize;
  columnStride: usize;
  depth: u32;
  columns: u32;
}

/** Packs a whole matrix that will be used many times over. */
export function packPanels(job: PackJob): void {
  let to = job.out;
  for (let first: u32 = 0; first < job.columns; first += panelColumns) {
    const columns = min<u32>(panelColumns, job.columns - first);
    packPanel(
      to,
      job.b + first * job.columnStride,
      job.depthStride,
      job.columnStride,
      job.depth,
      columns,
    );
    to += packedPanelBytes(job.depth);
  }
}
