import {
  type Compiled,
  compile,
  dense,
  init,
  type ParameterSpec,
  Parameters,
  tf,
} from "@lp/tensor";

/** The sizes of an ensemble of perceptrons with two hidden ReLU layers. */
export interface NetworkShape {
  members: number;
  inputs: number;
  hidden: number;
  outputs: number;
}

export interface SavedNetwork {
  shape: NetworkShape;
  weights: Float32Array;
}

export type WeightName =
  | "first"
  | "firstBias"
  | "second"
  | "secondBias"
  | "common"
  | "output"
  | "outputBias";
export type Weights = Record<WeightName, tf.Tensor>;

/** Rows are padded to one of these counts, so that few shapes need compiling. */
const chunkSizes = [1, 8, 64, 512];

/**
 * Takes `[rows, inputs]` to `[members, rows, outputs]`. As in a dueling network (Wang et al. 2016),
 * the outputs share a common part, so what is true of all actions is learned from every row.
 */
export function forward(weights: Weights, x: tf.Tensor): tf.Tensor {
  const first = dense(x, weights.first, weights.firstBias, "relu");
  const second = dense(first, weights.second, weights.secondBias, "relu");
  return dense(second, tf.add(weights.output, weights.common), weights.outputBias);
}

/** An ensemble's weights on the device. */
export class Network {
  readonly parameters: Parameters<WeightName>;
  private readonly run: Compiled<[tf.Tensor], "y">;

  /** @param start A seed, or saved weights. */
  constructor(
    readonly shape: NetworkShape,
    start: number | Float32Array,
  ) {
    this.parameters = new Parameters(specify(shape), start);
    this.run = compile((x: tf.Tensor) => ({ y: forward(this.parameters.tensors(), x) }));
  }

  /**
   * Runs `x`, `[rows, inputs]`, through every member, and calls `visit` for each row in order.
   * Member `m`'s outputs for that row begin at `y[start + m * stride]`.
   */
  async eachRow(
    x: Float32Array,
    rows: number,
    visit: (row: number, y: Float32Array, start: number, stride: number) => void,
  ): Promise<void> {
    const { inputs, outputs } = this.shape;
    const size = chunkSizes.find((size) => size >= rows) ?? Math.max(...chunkSizes);
    const width = Math.max(1, inputs);
    const values = new Float32Array(size * width);
    for (let first = 0; first < rows; first += size) {
      const count = Math.min(size, rows - first);
      values.set(x.subarray(first * inputs, (first + count) * inputs));
      const { y } = await this.run.read({ values, shape: [size, width] });
      for (let row = 0; row < count; row++) visit(first + row, y, row * outputs, size * outputs);
    }
  }

  async export(): Promise<SavedNetwork> {
    return { shape: this.shape, weights: await this.parameters.export() };
  }

  dispose(): void {
    this.run.dispose();
    this.parameters.dispose();
  }
}

/** `[rows, inputs]` as a tensor's contents. A log with no state gets one input, always zero. */
export function inputTable(
  values: Float32Array,
  rows: number,
): { values: Float32Array; shape: number[] } {
  if (values.length === 0) return { values: new Float32Array(rows), shape: [rows, 1] };
  return { values, shape: [rows, values.length / rows] };
}

function specify({
  members,
  inputs,
  hidden,
  outputs,
}: NetworkShape): Record<WeightName, ParameterSpec> {
  const width = Math.max(1, inputs);
  const [wide, narrow] = [width, hidden].map((size) => init.uniform(1 / Math.sqrt(size)));
  return {
    first: { shape: [members, width, hidden], init: wide },
    firstBias: { shape: [members, hidden], init: wide },
    second: { shape: [members, hidden, hidden], init: narrow },
    secondBias: { shape: [members, hidden], init: narrow },
    common: { shape: [members, hidden, 1], init: narrow },
    output: { shape: [members, hidden, outputs] },
    outputBias: { shape: [members, outputs] },
  };
}
