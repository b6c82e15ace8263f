// A GRU over whole sequences. Sequences are independent, so a task takes a few through every step
// without waiting for any other thread.
import { sigmoid, tanh } from "./functions";
import { multiply, Product } from "./matmul";
import { add, addScaled, clear, copy, mul, mulAdd, splat, storeUpTo, sub } from "./vector";

/** The product is the state's with the weights or, going backward, with their transpose. */
@unmanaged
class Recurrence extends Product {
  batch: u32;
  steps: u32;
  /** The size of one state. */
  bytes: usize;
  taskRows: u32;
  weights: usize;
  /** [batch] */
  lengths: usize;
  /** [batch, steps, 4 × hidden]: r, z, hₙ and n at each step. */
  memo: usize;
  /** [batch, steps, hidden]: the state before each step. */
  previous: usize;
}

@unmanaged
export class GruJob extends Recurrence {
  gates: usize;
  bias: usize;
  initial: usize;
  states: usize;
}

@unmanaged
export class GruGradientJob extends Recurrence {
  dStates: usize;
  /** [batch, steps, 3 × hidden]: gradients of the input's share of the gates, and of the state's. */
  dGates: usize;
  dShares: usize;
  /** [batch, hidden]: the gradient that has come back so far, and in the end the initial state's. */
  dInitial: usize;
  /** [batch, hidden] */
  spare: usize;
}

function isReal(job: Recurrence, row: u32, step: u32): bool {
  return i32(step) < load<i32>(job.lengths + (row << 2));
}

/** One past the last of these rows that has not ended, so that ended ones after it cost nothing. */
function endOfReal(job: Recurrence, first: u32, end: u32, step: u32): u32 {
  while (end > first && !isReal(job, end - 1, step)) end--;
  return end;
}

function advance(state: usize, previous: usize, gates: usize, memo: usize, bytes: usize): void {
  // Short loops let the processor overlap many exponentials; one long loop would not.
  for (let at: usize = 0; at < 2 * bytes; at += 16) {
    storeUpTo(memo + at, sigmoid(add(v128.load(gates + at), v128.load(memo + at))), 2 * bytes - at);
  }
  for (let at: usize = 0; at < bytes; at += 16) {
    const share = v128.load(memo + 2 * bytes + at);
    const proposal = tanh(mulAdd(v128.load(memo + at), share, v128.load(gates + 2 * bytes + at)));
    storeUpTo(memo + 3 * bytes + at, proposal, bytes - at);
    const kept = mul(v128.load(memo + bytes + at), sub(v128.load(previous + at), proposal));
    storeUpTo(state + at, add(proposal, kept), bytes - at);
  }
}

export function gru(job: GruJob, task: u32): void {
  const bytes = job.bytes;
  const hidden = u32(bytes >> 2);
  const first = task * job.taskRows;
  const end = min(first + job.taskRows, job.batch);
  for (let step: u32 = 0; step < job.steps; step++) {
    for (let row = first; row < end; row++) {
      const at = (row * job.steps + step) * bytes;
      const before = step > 0 ? job.states + at - bytes : job.initial + row * bytes;
      copy(job.previous + at, before, bytes);
    }
    const start = (first * job.steps + step) * bytes;
    const real = endOfReal(job, first, end, step) - first;
    const shares = job.memo + 4 * start;
    if (real > 0) {
      multiply(
        job,
        shares,
        job.previous + start,
        job.weights,
        job.bias,
        real,
        hidden,
        0,
        3 * hidden,
      );
    }
    for (let row = first; row < end; row++) {
      const at = (row * job.steps + step) * bytes;
      if (isReal(job, row, step))
        advance(job.states + at, job.previous + at, job.gates + 3 * at, job.memo + 4 * at, bytes);
      else copy(job.states + at, job.previous + at, bytes);
    }
  }
}

function retreat(
  carried: usize,
  dGates: usize,
  dShares: usize,
  previous: usize,
  memo: usize,
  bytes: usize,
): void {
  const one = splat(1);
  for (let at: usize = 0; at < bytes; at += 16) {
    const left = bytes - at;
    const dState = v128.load(carried + at);
    const reset = v128.load(memo + at);
    const update = v128.load(memo + bytes + at);
    const proposal = v128.load(memo + 3 * bytes + at);
    const dProposal = mul(dState, sub(one, update));
    const dNew = mul(dProposal, sub(one, mul(proposal, proposal)));
    const dUpdate = mul(mul(dProposal, update), sub(v128.load(previous + at), proposal));
    const dShare = mul(dNew, reset);
    const dReset = mul(mul(dShare, v128.load(memo + 2 * bytes + at)), sub(one, reset));
    storeUpTo(carried + at, mul(dState, update), left);
    storeUpTo(dGates + at, dReset, left);
    storeUpTo(dGates + bytes + at, dUpdate, left);
    storeUpTo(dGates + 2 * bytes + at, dNew, left);
    storeUpTo(dShares + at, dReset, left);
    storeUpTo(dShares + bytes + at, dUpdate, left);
    storeUpTo(dShares + 2 * bytes + at, dShare, left);
  }
}

export function gruGradient(job: GruGradientJob, task: u32): void {
  const bytes = job.bytes;
  const hidden = u32(bytes >> 2);
  const first = task * job.taskRows;
  const end = min(first + job.taskRows, job.batch);
  clear(job.dInitial + first * bytes, (end - first) * bytes);
  for (let step = job.steps; step-- > 0; ) {
    for (let row = first; row < end; row++) {
      const at = (row * job.steps + step) * bytes;
      const carried = job.dInitial + row * bytes;
      addScaled(carried, job.dStates + at, 1, bytes);
      if (isReal(job, row, step)) {
        retreat(
          carried,
          job.dGates + 3 * at,
          job.dShares + 3 * at,
          job.previous + at,
          job.memo + 4 * at,
          bytes,
        );
      } else {
        clear(job.dGates + 3 * at, 3 * bytes);
        clear(job.dShares + 3 * at, 3 * bytes);
      }
    }
    const real = endOfReal(job, first, end, step) - first;
    if (real === 0) continue;
    const dShares = job.dShares + 3 * (first * job.steps + step) * bytes;
    multiply(job, job.spare + first * bytes, dShares, job.weights, 0, real, 3 * hidden, 0, hidden);
    addScaled(job.dInitial + first * bytes, job.spare + first * bytes, 1, real * bytes);
  }
}
