import type { AdamSettings } from "../../adam.ts";
import type { SimdBackend } from "../backend.ts";
import { Kernel } from "../codes.ts";
import { bits, type Inputs, taskSize } from "./shared.ts";

export function adam(backend: SimdBackend, inputs: Inputs, settings: AdamSettings): [] {
  const { values, mean, variance, target, gradient, norm, steps, rate } = inputs;
  const { beta1, beta2, epsilon, weightDecay, maxGradientNorm, polyak } = settings;
  const [size] = values.shape;
  const perTask = taskSize(size, 1, 16);
  backend.launch(Kernel.Adam, Math.ceil(size / perTask), [
    ...[values, mean, variance, target, gradient, norm, steps, rate].map((tensor) =>
      backend.pointer(tensor),
    ),
    size,
    perTask,
    ...[
      1 - beta1,
      1 - beta2,
      Math.log(beta1),
      Math.log(beta2),
      epsilon,
      weightDecay,
      maxGradientNorm,
      polyak,
    ].map(bits),
  ]);
  return [];
}
