// Element-wise work over strided views: arithmetic with broadcasting, slices, transposes and tiles.
import { mapAxes, Operation } from "../src/simd/codes";
import { exp, expm1, log, log1p, relu, sigmoid, softplus, tanh } from "./functions";
import { add, clamp, mul, splat, storeUpTo, sub } from "./vector";

/** A length, and the bytes between neighbours in the output and each input. */
@unmanaged
class Axis {
  length: u32;
  out: usize;
  a: usize;
  b: usize;
  c: usize;
}

/** Followed by `mapAxes` axes, innermost first. */
@unmanaged
export class MapJob {
  operation: Operation;
  size: u32;
  taskSize: u32;
  out: usize;
  a: usize;
  b: usize;
  c: usize;
}

function axisOf(job: MapJob, index: i32): Axis {
  return changetype<Axis>(changetype<usize>(job) + offsetof<MapJob>() + index * offsetof<Axis>());
}

function truth(mask: v128): v128 {
  return v128.and(mask, splat(1));
}

function transcend(operation: Operation, x: v128): v128 {
  if (operation === Operation.Tanh) return tanh(x);
  if (operation === Operation.Sigmoid) return sigmoid(x);
  if (operation === Operation.Exp) return exp(x);
  if (operation === Operation.Expm1) return expm1(x);
  if (operation === Operation.Log) return log(x);
  if (operation === Operation.Log1p) return log1p(x);
  return softplus(x);
}

function apply(operation: Operation, a: v128, b: v128, c: v128): v128 {
  switch (operation) {
    case Operation.Relu:
      return relu(a);
    case Operation.Neg:
      return f32x4.neg(a);
    case Operation.Abs:
      return f32x4.abs(a);
    case Operation.Square:
      return mul(a, a);
    case Operation.Sqrt:
      return f32x4.sqrt(a);
    case Operation.Rsqrt:
      return f32x4.div(splat(1), f32x4.sqrt(a));
    case Operation.Reciprocal:
      return f32x4.div(splat(1), a);
    case Operation.Floor:
      return f32x4.floor(a);
    case Operation.LogicalNot:
      return truth(f32x4.eq(a, splat(0)));
    case Operation.ToFloat:
      return f32x4.convert_i32x4_s(a);
    case Operation.ToInteger:
      return i32x4.trunc_sat_f32x4_s(a);
    case Operation.Step:
      return v128.or(v128.bitselect(splat(1), b, f32x4.gt(a, splat(0))), f32x4.ne(a, a));
    case Operation.Add:
      return add(a, b);
    case Operation.Sub:
      return sub(a, b);
    case Operation.Multiply:
      return mul(a, b);
    case Operation.RealDiv:
      return f32x4.div(a, b);
    case Operation.Minimum:
      return f32x4.min(a, b);
    case Operation.Maximum:
      return f32x4.max(a, b);
    case Operation.SquaredDifference:
      return mul(sub(a, b), sub(a, b));
    case Operation.Equal:
      return truth(f32x4.eq(a, b));
    case Operation.NotEqual:
      return truth(f32x4.ne(a, b));
    case Operation.Less:
      return truth(f32x4.lt(a, b));
    case Operation.LessEqual:
      return truth(f32x4.le(a, b));
    case Operation.Greater:
      return truth(f32x4.gt(a, b));
    case Operation.GreaterEqual:
      return truth(f32x4.ge(a, b));
    // For these three, `a` is the gradient and `b` the activation's output.
    case Operation.ReluGradient:
      return v128.and(a, f32x4.gt(b, splat(0)));
    case Operation.TanhGradient:
      return mul(a, sub(splat(1), mul(b, b)));
    case Operation.SigmoidGradient:
      return mul(a, mul(b, sub(splat(1), b)));
    case Operation.AddIntegers:
      return i32x4.add(a, b);
    case Operation.SubIntegers:
      return i32x4.sub(a, b);
    case Operation.MultiplyIntegers:
      return i32x4.mul(a, b);
    case Operation.CompareIntegers:
      return sub(truth(i32x4.gt_s(a, b)), truth(i32x4.lt_s(a, b)));
    case Operation.Select:
      return v128.bitselect(b, c, f32x4.ne(a, splat(0)));
    case Operation.Clip:
      return clamp(a, b, c);
    default:
      return a;
  }
}

/** Applies `operation` along a row, in which each input either moves on or repeats. */
function loop(
  operation: Operation,
  out: usize,
  bytes: usize,
  a: usize,
  b: usize,
  c: usize,
  moveA: usize,
  moveB: usize,
  moveC: usize,
): void {
  for (let at: usize = 0; at < bytes; at += 16) {
    const x = moveA ? v128.load(a + at) : v128.load32_splat(a);
    let y = x;
    let z = x;
    if (operation >= Operation.Step) y = moveB ? v128.load(b + at) : v128.load32_splat(b);
    if (operation >= Operation.Select) z = moveC ? v128.load(c + at) : v128.load32_splat(c);
    storeUpTo(out + at, inline.always(apply(operation, x, y, z)), bytes - at);
  }
}

function mapRow(
  operation: Operation,
  out: usize,
  bytes: usize,
  a: usize,
  b: usize,
  c: usize,
  along: Axis,
): void {
  const moveA = along.a;
  const moveB = along.b;
  if (along.a > 4 || along.out > 4) {
    // Only a copy, such as a transpose, has gaps between neighbours.
    for (let at: usize = 0; at < bytes >> 2; at++)
      store<u32>(out + at * along.out, load<u32>(a + at * along.a));
  } else if (operation >= Operation.Tanh && operation <= Operation.Softplus) {
    for (let at: usize = 0; at < bytes; at += 16)
      storeUpTo(out + at, transcend(operation, v128.load(a + at)), bytes - at);
  } else if (operation === Operation.Identity) {
    // The commonest operations each get a loop with no choice left inside it.
    inline.always(loop(Operation.Identity, out, bytes, a, b, c, moveA, 0, 0));
  } else if (operation === Operation.Add) {
    inline.always(loop(Operation.Add, out, bytes, a, b, c, moveA, moveB, 0));
  } else if (operation === Operation.Multiply) {
    inline.always(loop(Operation.Multiply, out, bytes, a, b, c, moveA, moveB, 0));
  } else if (operation === Operation.Sub) {
    inline.always(loop(Operation.Sub, out, bytes, a, b, c, moveA, moveB, 0));
  } else if (operation === Operation.RealDiv) {
    inline.always(loop(Operation.RealDiv, out, bytes, a, b, c, moveA, moveB, 0));
  } else if (operation === Operation.Square) {
    inline.always(loop(Operation.Square, out, bytes, a, b, c, moveA, moveB, 0));
  } else if (operation === Operation.TanhGradient) {
    inline.always(loop(Operation.TanhGradient, out, bytes, a, b, c, moveA, moveB, 0));
  } else if (operation === Operation.ReluGradient) {
    inline.always(loop(Operation.ReluGradient, out, bytes, a, b, c, moveA, moveB, 0));
  } else {
    loop(operation, out, bytes, a, b, c, moveA, moveB, along.c);
  }
}

export function map(job: MapJob, task: u32): void {
  const along = axisOf(job, 0);
  const across = axisOf(job, 1);
  let done = task * job.taskSize;
  const end = min(done + job.taskSize, job.size);
  while (done < end) {
    let out = job.out;
    let a = job.a;
    let b = job.b;
    let c = job.c;
    let rest = done / along.length;
    let column = done - rest * along.length;
    let row = rest % across.length;
    for (let index = 1; rest > 0 && index < mapAxes; index++) {
      const axis = axisOf(job, index);
      const place = rest % axis.length;
      rest /= axis.length;
      out += place * axis.out;
      a += place * axis.a;
      b += place * axis.b;
      c += place * axis.c;
    }
    for (; row < across.length && done < end; row++) {
      const count = min(along.length - column, end - done);
      mapRow(
        job.operation,
        out + column * along.out,
        count << 2,
        a + column * along.a,
        b + column * along.b,
        c + column * along.c,
        along,
      );
      out += across.out;
      a += across.a;
      b += across.b;
      c += across.c;
      done += count;
      column = 0;
    }
  }
}
