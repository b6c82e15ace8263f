// What each operation of the map kernel does to four values.
import { Operation } from "../src/simd/codes";
import { exp, expm1, log, log1p, relu, sigmoid, softplus, tanh } from "./functions";
import { add, clamp, mul, splat, sub } from "./vector";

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

export function compute(operation: Operation, x: v128, y: v128, z: v128): v128 {
  const costly = operation >= Operation.Tanh && operation <= Operation.Softplus;
  return costly ? inline.always(transcend(operation, x)) : inline.always(apply(operation, x, y, z));
}
