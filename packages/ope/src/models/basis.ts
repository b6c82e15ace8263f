import { Random } from "@lp/core";
import type { Features } from "./dense.ts";
import { columnMoments, type States } from "./states.ts";
import { leafCount, leafOf, type Tree } from "./tree.ts";

/**
 * Features of a state: 1, the standardized columns, an indicator for each leaf of a tree, and
 * hinges max(0, w·z − b) of one to three columns. Shifting or scaling a column changes none.
 */
export interface Basis {
  /** The columns that vary, with their means, deviations, and the range they are clamped to. */
  columns: number[];
  center: number[];
  scale: number[];
  least: number[];
  most: number[];
  tree: Tree;
  /** `[hinges, 3]` places in `columns`, `[hinges, 3]` weights, and `[hinges]` offsets. */
  hingeColumns: number[];
  hingeWeights: number[];
  hingeOffsets: number[];
}

const arity = 3;
/** In deviations: an outlier may not stretch a feature further. */
const clamp = 5;

/** A basis of the first `mostColumns` that vary, with as many hinges as bring it to `width` features. */
export function fitBasis(states: States, width: number, seed: number, mostColumns = 256): Basis {
  const { rows, state, stateSize } = states;
  const basis: Basis = {
    columns: [],
    center: [],
    scale: [],
    least: [],
    most: [],
    tree: [],
    hingeColumns: [],
    hingeWeights: [],
    hingeOffsets: [],
  };
  const { mean, deviation, least, most } = columnMoments(states);
  for (let column = 0; column < stateSize && basis.columns.length < mostColumns; column++) {
    const [center, scale] = [mean[column], deviation[column]];
    if (!(scale > 0)) continue;
    basis.columns.push(column);
    basis.center.push(center);
    basis.scale.push(scale);
    basis.least.push(Math.max(-clamp, (least[column] - center) / scale));
    basis.most.push(Math.min(clamp, (most[column] - center) / scale));
  }

  const random = Random.fromSeed(seed, "hinges");
  const count = basis.columns.length;
  for (let hinge = 0; count > 0 && 1 + count + hinge + 1 <= width; hinge++) {
    // Every column gets a hinge of its own before any is shared. Each bends at a logged state.
    const used = hinge < count ? 1 : 1 + (hinge % arity);
    const row = random.integer(rows);
    let offset = 0;
    for (let term = 0; term < arity; term++) {
      const place = term === 0 ? hinge % count : random.integer(count);
      const sign = 2 * random.integer(2) - 1;
      const weight = term < used ? (sign * (0.5 + random.uniform())) / Math.sqrt(used) : 0;
      basis.hingeColumns.push(place);
      basis.hingeWeights.push(weight);
      offset += weight * standardized(basis, place, state[row * stateSize + basis.columns[place]]);
    }
    basis.hingeOffsets.push(offset);
  }
  return basis;
}

export function withoutHinges(basis: Basis): Basis {
  return { ...basis, hingeColumns: [], hingeWeights: [], hingeOffsets: [] };
}

function standardized(basis: Basis, place: number, value: number): number {
  const z = (value - basis.center[place]) / basis.scale[place];
  return z < basis.least[place] ? basis.least[place] : Math.min(z, basis.most[place]);
}

export function basisWidth({ columns, tree, hingeOffsets }: Basis): number {
  return 1 + columns.length + leafCount(tree) + hingeOffsets.length;
}

/** The features of the listed rows. */
export function expand(basis: Basis, { state, stateSize }: States, rows: Int32Array): Features {
  const { columns, tree, hingeColumns, hingeWeights, hingeOffsets } = basis;
  const width = basisWidth(basis);
  const values = new Float32Array(rows.length * width);
  for (let index = 0; index < rows.length; index++) {
    const start = rows[index] * stateSize;
    const linear = index * width + 1;
    values[linear - 1] = 1;
    for (let place = 0; place < columns.length; place++) {
      values[linear + place] = standardized(basis, place, state[start + columns[place]]);
    }
    if (tree.length > 0) values[linear + columns.length + leafOf(tree, state, start)] = 1;
    const hinges = (index + 1) * width - hingeOffsets.length;
    for (let hinge = 0, term = 0; hinge < hingeOffsets.length; hinge++, term += arity) {
      const height =
        hingeWeights[term] * values[linear + hingeColumns[term]] +
        hingeWeights[term + 1] * values[linear + hingeColumns[term + 1]] +
        hingeWeights[term + 2] * values[linear + hingeColumns[term + 2]] -
        hingeOffsets[hinge];
      values[hinges + hinge] = (height + Math.abs(height)) / 2; // max(0, height) with no branch
    }
  }
  return { rows: rows.length, width, values };
}
