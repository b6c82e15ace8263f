import type { AdamSettings } from "../adam.ts";
import type { Activation } from "../ops/dense.ts";
import { tf } from "../tf.ts";
import type { GpuBackend } from "./backend.ts";
import { type GpuKernel, type Inputs, produce } from "./shared.ts";

type Layer = { activation: Activation };

const slopes = {
  linear: "1",
  relu: "f32(y[index] > 0)",
  tanh: "(1 - y[index] * y[index])",
  sigmoid: "y[index] * (1 - y[index])",
};

function stock(
  backend: GpuBackend,
  name: string,
  inputs: Record<string, tf.TensorInfo | undefined>,
  attrs?: tf.NamedAttrMap,
): tf.TensorInfo {
  return tf.getKernel(name, "webgpu").kernelFunc({ backend, inputs, attrs }) as tf.TensorInfo;
}

/** tfjs's tuned matrix product, which takes the bias and every activation but tanh in one dispatch. */
function dense(
  backend: GpuBackend,
  { x, weights, bias }: Inputs,
  { activation }: Layer,
): tf.TensorInfo {
  const ensemble = weights.shape.length === 3;
  const a = ensemble && x.shape.length === 2 ? { ...x, shape: [1, ...x.shape] } : x;
  const inputs = {
    a,
    b: weights,
    bias: bias && ensemble ? { ...bias, shape: bias.shape.toSpliced(1, 0, 1) } : bias,
  };
  const attrs = {
    transposeA: false,
    transposeB: false,
    activation: activation === "tanh" ? "linear" : activation,
  };
  const sum = stock(backend, "_FusedMatMul", inputs, attrs);
  if (activation !== "tanh") return sum;
  const y = stock(backend, "Tanh", { x: sum });
  backend.disposeData(sum.dataId);
  return y;
}

function adam(backend: GpuBackend, inputs: Inputs, settings: AdamSettings): [] {
  const { values, mean, variance, target: trailing, gradient, norm, steps, rate } = inputs;
  const { beta1, beta2, ...floats } = settings;
  backend.dispatch({
    threads: values.shape[0],
    reads: { gradient, norm, steps, rate },
    writes: { values, mean, variance, trailing },
    floats: {
      ...floats,
      meanShare: 1 - beta1,
      varianceShare: 1 - beta2,
      logBeta1: Math.max(Math.log(beta1), -80),
      logBeta2: Math.max(Math.log(beta2), -80),
    },
    body: `
      if (index >= threads) { return; }
      let clipped = gradient[index] * min(maxGradientNorm / (norm[0] + 1e-6), 1);
      mean[index] += (clipped - mean[index]) * meanShare;
      variance[index] += (clipped * clipped - variance[index]) * varianceShare;
      // 1 − βᵗ, by its series where the subtraction would lose most of the digits.
      let t = steps[0] * vec2f(logBeta1, logBeta2);
      let filled = select(1 - exp(t), -t * (1 + t / 2 * (1 + t / 3)), t > vec2f(-0.02));
      let direction = mean[index] / filled.x / (sqrt(variance[index] / filled.y) + epsilon);
      values[index] -= (direction + values[index] * weightDecay) * rate[0];
      ${trailing ? "trailing[index] += (values[index] - trailing[index]) * polyak;" : ""}`,
  });
  return [];
}

export const layerKernels: Record<string, GpuKernel> = {
  Dense: dense,
  ActivationGradient: (backend, { dy, y }, { activation }: Layer) =>
    produce(backend, {
      shape: y.shape,
      reads: { dy, y },
      body: `out[index] = dy[index] * ${slopes[activation]};`,
    }),
  Adam: adam,
};
