import { vector } from "../vectors.ts";
import { type Cells, columnMoments, type States } from "./states.ts";

const mostRegions = 32;

/**
 * Divides continuous states into regions of about equal extent, in standard deviations, by
 * farthest-point clustering (Gonzalez, 1985). Unlike k-means it leaves rare states by themselves.
 */
export function regionsOf(states: States): Cells {
  const { rows } = states;
  const scale = precisionsOf(states);
  const cellOf = new Int32Array(rows);
  const nearest = new Float64Array(rows).fill(Infinity);
  const examples = new Int32Array(Math.min(rows, mostRegions));
  for (let region = 0, farthest = 0; region < examples.length; region++) {
    const centre = farthest;
    examples[region] = centre;
    // By the triangle inequality, a row within half-way to another centre stays with its own.
    const reach = vector(
      region,
      (own) => squaredDistance(states, scale, examples[own], centre) / 4,
    );
    farthest = 0;
    for (let row = 0; row < rows; row++) {
      const distance =
        region > 0 && nearest[row] <= reach[cellOf[row]]
          ? Infinity
          : squaredDistance(states, scale, row, centre);
      if (distance < nearest[row]) {
        nearest[row] = distance;
        cellOf[row] = region;
      }
      if (nearest[row] > nearest[farthest]) farthest = row;
    }
  }
  return { cellOf, examples };
}

/** `[stateSize]`: 1 / each column's variance, or 0 where it has none. */
function precisionsOf(states: States): Float64Array {
  return columnMoments(states).deviation.map((deviation) => (deviation > 0 ? deviation ** -2 : 0));
}

function squaredDistance(
  { state, stateSize }: States,
  scale: Float64Array,
  first: number,
  second: number,
): number {
  const from = (first * stateSize) | 0;
  const to = (second * stateSize) | 0;
  let distance = 0;
  for (let column = 0; column < stateSize; column++) {
    const gap = state[(from + column) | 0] - state[(to + column) | 0];
    distance += scale[column] * gap * gap;
  }
  return distance;
}
