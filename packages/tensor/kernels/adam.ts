// Clipping, Adam, weight decay and Polyak averaging in one pass, in place.
import { expm1 } from "./functions";
import { notesAt, scratch } from "./scratch";
import { add, mul, mulAdd, splat, sub } from "./vector";

@unmanaged
export class AdamJob {
  values: usize;
  mean: usize;
  variance: usize;
  /** 0 for none. */
  target: usize;
  gradient: usize;
  norm: usize;
  steps: usize;
  rate: usize;
  size: u32;
  taskSize: u32;
  /** 1 − β and ln β, worked out in double precision. */
  meanShare: f32;
  varianceShare: f32;
  logBeta1: f32;
  logBeta2: f32;
  epsilon: f32;
  weightDecay: f32;
  maxGradientNorm: f32;
  polyak: f32;
}

function moveToward(from: v128, to: v128, share: v128): v128 {
  return mulAdd(sub(to, from), share, from);
}

/** An unused weight's moments decay into subnormal numbers, which many processors are slow on. */
function flush(x: v128, tiny: v128): v128 {
  return v128.and(x, f32x4.ne(add(x, tiny), tiny));
}

export function adam(job: AdamJob, task: u32): void {
  // These go through memory, since V8 would otherwise move their working out into the loop.
  const factors = scratch + notesAt;
  const steps = v128.load32_splat(job.steps);
  const rate = load<f32>(job.rate);
  v128.store(factors, f32x4.div(splat(-rate), expm1(mul(steps, splat(job.logBeta1)))));
  v128.store(factors, f32x4.div(splat(-1), expm1(mul(steps, splat(job.logBeta2)))), 16);
  v128.store(factors, splat(min<f32>(job.maxGradientNorm / (load<f32>(job.norm) + 1e-6), 1)), 32);
  v128.store(factors, splat(rate * job.weightDecay), 48);
  v128.store(factors, splat(1e-25), 64);

  const values = job.values;
  const means = job.mean;
  const variances = job.variance;
  const target = job.target;
  // Whole vectors are safe: each of these has a block to itself, padded to 64 bytes.
  const end: usize = min((task + 1) * job.taskSize, job.size) << 2;
  for (let at: usize = (task * job.taskSize) << 2; at < end; at += 16) {
    const gradient = mul(v128.load(job.gradient + at), v128.load(factors, 32));
    const tiny = v128.load(factors, 64);
    const mean = flush(moveToward(v128.load(means + at), gradient, splat(job.meanShare)), tiny);
    const variance = flush(
      moveToward(v128.load(variances + at), mul(gradient, gradient), splat(job.varianceShare)),
      tiny,
    );
    const spread = add(f32x4.sqrt(mul(variance, v128.load(factors, 16))), splat(job.epsilon));
    const before = v128.load(values + at);
    const after = sub(
      before,
      mulAdd(before, v128.load(factors, 48), f32x4.div(mul(mean, v128.load(factors)), spread)),
    );
    if (target)
      v128.store(target + at, moveToward(v128.load(target + at), after, splat(job.polyak)));
    v128.store(means + at, mean);
    v128.store(variances + at, variance);
    v128.store(values + at, after);
  }
}
