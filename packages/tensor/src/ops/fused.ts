import { tf } from "../tf.ts";

/** Whether the backend in use has a kernel of this name. */
export function hasKernel(name: string): boolean {
  return tf.getKernel(name, tf.getBackend()) !== undefined;
}

/** Runs one of this package's own kernels, leaving out inputs that are `undefined`. */
export function runKernel<Result extends tf.Tensor | tf.Tensor[] = tf.Tensor>(
  name: string,
  inputs: Record<string, tf.Tensor | undefined>,
  attributes: object = {},
): Result {
  const given: tf.NamedTensorMap = {};
  for (const key in inputs) if (inputs[key]) given[key] = inputs[key];
  return tf.engine().runKernel<Result>(name, given, attributes as tf.NamedAttrMap);
}

/** Replaces the values of `variable`: in place where the backend can, as `compile` requires. */
export function assign(variable: tf.Variable, value: tf.Tensor): void {
  if (hasKernel("Overwrite")) runKernel("Overwrite", { variable, value });
  else variable.assign(value);
}

/** The values of `x`, through which no gradient flows. */
export function stopGradient(x: tf.Tensor): tf.Tensor {
  // A second handle on the same data, which the tape has never seen.
  tf.backend().incRef(x.dataId);
  return tf.engine().makeTensorFromTensorInfo(x);
}
