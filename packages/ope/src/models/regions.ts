import { range, vector } from "../vectors.ts";
import type { Cells, States } from "./states.ts";

const mostRegions = 32;

/**
 * Divides continuous states into regions of about equal extent, in standard deviations, by
 * farthest-point clustering (Gonzalez, 1985). Unlike k-means it leaves rare states by themselves.
 */
export function regionsOf({ rows, state, stateSize }: States): Cells {
  const scale = vector(stateSize, (column) => {
    let total = 0;
    let squares = 0;
    for (let row = 0; row < rows; row++) {
      const value = state[row * stateSize + column] - state[column];
      total += value;
      squares += value * value;
    }
    const variance = squares / rows - (total / rows) ** 2;
    return variance > 0 ? 1 / variance : 0;
  });
  const cellOf = new Int32Array(rows);
  const nearest = new Float64Array(rows).fill(Infinity);
  let next = 0;
  const examples = range(Math.min(rows, mostRegions)).map((region) => {
    const centre = next;
    let farthest = -1;
    for (let row = 0; row < rows; row++) {
      let distance = 0;
      for (let column = 0; column < stateSize && distance < nearest[row]; column++) {
        const gap = state[row * stateSize + column] - state[centre * stateSize + column];
        distance += scale[column] * gap * gap;
      }
      if (distance < nearest[row]) {
        nearest[row] = distance;
        cellOf[row] = region;
      }
      if (nearest[row] > farthest) {
        farthest = nearest[row];
        next = row;
      }
    }
    return centre;
  });
  return { cellOf, examples };
}
