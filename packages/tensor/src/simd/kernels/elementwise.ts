import { tf } from "../../tf.ts";
import type { SimdBackend } from "../backend.ts";
import { Operation } from "../codes.ts";
import type { Inputs, SimdKernel } from "./shared.ts";
import { launchMap, stridesOf } from "./strided.ts";

type Name = keyof typeof Operation;
type Operand = tf.TensorInfo | number;

/** Applies `operation` to operands that broadcast against each other. */
export function map(
  backend: SimdBackend,
  operation: Operation,
  dtype: tf.DataType,
  ...operands: Operand[]
): tf.TensorInfo {
  const tensors = operands.map((operand) =>
    typeof operand === "number" ? constant(backend, operand) : operand,
  );
  const shape = tensors
    .map((tensor) => tensor.shape)
    .reduce(tf.backend_util.assertAndGetBroadcastShape);
  const out = backend.output(shape, dtype);
  const views = [out, ...tensors].map((tensor) => ({
    pointer: backend.pointer(tensor),
    strides: stridesOf(tensor.shape, shape.length),
  }));
  launchMap(backend, operation, shape, views);
  for (const [at, tensor] of tensors.entries())
    if (tensor !== operands[at]) backend.disposeData(tensor.dataId);
  return out;
}

export function constant(
  backend: SimdBackend,
  value: number,
  dtype: tf.DataType = "float32",
): tf.TensorInfo {
  const values = dtype === "int32" ? Int32Array.of(value) : Float32Array.of(value);
  return { dataId: backend.write(values, [], dtype), shape: [], dtype };
}

function unary(name: Name): SimdKernel {
  return (backend, { x }) =>
    x.dtype === "int32" ? undefined : map(backend, Operation[name], x.dtype, x);
}

function arithmetic(operation: Operation, onIntegers?: Operation): SimdKernel {
  return (backend, { a, b }) => {
    if (a.dtype === "float32" && b.dtype === "float32")
      return map(backend, operation, "float32", a, b);
    const integers = a.dtype === "int32" && b.dtype === "int32" && onIntegers !== undefined;
    return integers ? map(backend, onIntegers, "int32", a, b) : undefined;
  };
}

function comparison(name: Name): SimdKernel {
  return (backend, { a, b }) => {
    if (a.dtype !== "int32") return map(backend, Operation[name], "bool", a, b);
    const sign = map(backend, Operation.CompareIntegers, "float32", a, b);
    const out = map(backend, Operation[name], "bool", sign, 0);
    backend.disposeData(sign.dataId);
    return out;
  };
}

function cast(
  backend: SimdBackend,
  { x }: Inputs,
  { dtype }: tf.CastAttrs,
): tf.TensorInfo | undefined {
  if (dtype === x.dtype || (x.dtype === "bool" && dtype === "float32"))
    return backend.view(x, x.shape, 0, dtype);
  if (dtype === "int32") return map(backend, Operation.ToInteger, dtype, x);
  if (dtype === "float32") return map(backend, Operation.ToFloat, dtype, x);
  return x.dtype === "float32" && dtype === "bool"
    ? map(backend, Operation.NotEqual, dtype, x, 0)
    : undefined;
}

const unaryNames: Name[] = [
  "Relu",
  "Tanh",
  "Sigmoid",
  "Neg",
  "Abs",
  "Square",
  "Sqrt",
  "Rsqrt",
  "Reciprocal",
  "Exp",
  "Expm1",
  "Log",
  "Log1p",
  "Softplus",
  "Floor",
  "LogicalNot",
];
const comparisonNames: Name[] = [
  "Equal",
  "NotEqual",
  "Less",
  "LessEqual",
  "Greater",
  "GreaterEqual",
];

export const elementwiseKernels: Record<string, SimdKernel> = {
  ...Object.fromEntries(unaryNames.map((name) => [name, unary(name)])),
  ...Object.fromEntries(comparisonNames.map((name) => [name, comparison(name)])),
  Add: arithmetic(Operation.Add, Operation.AddIntegers),
  Sub: arithmetic(Operation.Sub, Operation.SubIntegers),
  Multiply: arithmetic(Operation.Multiply, Operation.MultiplyIntegers),
  RealDiv: arithmetic(Operation.RealDiv),
  Minimum: arithmetic(Operation.Minimum),
  Maximum: arithmetic(Operation.Maximum),
  SquaredDifference: arithmetic(Operation.SquaredDifference),
  LogicalAnd: (backend, { a, b }) => map(backend, Operation.Multiply, "bool", a, b),
  LogicalOr: (backend, { a, b }) => map(backend, Operation.Maximum, "bool", a, b),
  Cast: cast,
  Select: (backend, { condition, t, e }) =>
    t.dtype === e.dtype ? map(backend, Operation.Select, t.dtype, condition, t, e) : undefined,
  Step: (backend, { x }, { alpha }: tf.StepAttrs) =>
    x.dtype === "float32" ? map(backend, Operation.Step, x.dtype, x, alpha) : undefined,
  ClipByValue: (backend, { x }, { clipValueMin, clipValueMax }: tf.ClipByValueAttrs) =>
    x.dtype === "float32"
      ? map(backend, Operation.Clip, x.dtype, x, clipValueMin, clipValueMax)
      : undefined,
};
