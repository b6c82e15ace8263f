// Clipping, Adam, weight decay and Polyak averaging in one pass, in place.
import { expm1 } from "./functions";
import { add, mul, mulAdd, splat, storeUpTo, sub } from "./vector";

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
function flush(x: v128): v128 {
  return v128.andnot(x, f32x4.lt(f32x4.abs(x), splat(1e-32)));
}

export function adam(job: AdamJob, task: u32): void {
  const steps = v128.load32_splat(job.steps);
  const meanScale = f32x4.div(splat(-1), expm1(mul(steps, splat(job.logBeta1))));
  const varianceScale = f32x4.div(splat(-1), expm1(mul(steps, splat(job.logBeta2))));
  const clip = splat(min<f32>(job.maxGradientNorm / (load<f32>(job.norm) + 1e-6), 1));
  const rate = v128.load32_splat(job.rate);
  const end: usize = min((task + 1) * job.taskSize, job.size) << 2;
  for (let at: usize = (task * job.taskSize) << 2; at < end; at += 16) {
    const gradient = mul(v128.load(job.gradient + at), clip);
    const mean = flush(moveToward(v128.load(job.mean + at), gradient, splat(job.meanShare)));
    const variance = flush(
      moveToward(v128.load(job.variance + at), mul(gradient, gradient), splat(job.varianceShare)),
    );
    const spread = add(f32x4.sqrt(mul(variance, varianceScale)), splat(job.epsilon));
    const before = v128.load(job.values + at);
    const direction = mulAdd(
      before,
      splat(job.weightDecay),
      f32x4.div(mul(mean, meanScale), spread),
    );
    const after = sub(before, mul(direction, rate));
    storeUpTo(job.mean + at, mean, end - at);
    storeUpTo(job.variance + at, variance, end - at);
    storeUpTo(job.values + at, after, end - at);
    if (job.target)
      storeUpTo(
        job.target + at,
        moveToward(v128.load(job.target + at), after, splat(job.polyak)),
        end - at,
      );
  }
}
