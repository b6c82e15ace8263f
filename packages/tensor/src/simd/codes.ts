// Compiled by both TypeScript and AssemblyScript, so that the two sides agree on these numbers.

export enum Kernel {
  Map,
  Reduce,
  MatMul,
  PackPanels,
  Gru,
  GruGradient,
  GatherRows,
  SumRows,
  DotRows,
  ScatterRows,
  LogSoftmax,
  LogSoftmaxGradient,
  Pick,
  PickGradient,
  Adam,
}

/** What the map kernel does to each element. */
export enum Operation {
  Identity,
  Relu,
  Tanh,
  Sigmoid,
  Exp,
  Expm1,
  Log,
  Log1p,
  Softplus,
  Neg,
  Abs,
  Square,
  Sqrt,
  Rsqrt,
  Reciprocal,
  Floor,
  LogicalNot,
  ToFloat,
  ToInteger,
  Step,
  Add,
  Sub,
  Multiply,
  RealDiv,
  Minimum,
  Maximum,
  SquaredDifference,
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  ReluGradient,
  TanhGradient,
  SigmoidGradient,
  AddIntegers,
  SubIntegers,
  MultiplyIntegers,
  CompareIntegers,
  Select,
  Clip,
}

export enum Reduction {
  Sum,
  Max,
  Min,
  ArgMax,
}

/** The most rows in one task of a matrix product. */
export const blockRows = 128;
/** Columns in a panel: the part of the right-hand matrix that stays in the first-level cache. */
export const panelColumns = 32;
/** Working memory of each thread. */
export const scratchBytes = 1 << 20;
