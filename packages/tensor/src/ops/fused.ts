import { LpError } from "@lp/core";
import { activeSimd } from "../simd/backend.ts";
import { tf } from "../tf.ts";

/** Whether the backend in use has a kernel of this name. */
export function hasKernel(name: string): boolean {
  tf.backend(); // Starts the default backend, if none has been chosen.
  return tf.getKernel(name, tf.getBackend()) !== undefined;
}

/** Runs one of this package's own kernels, leaving out inputs that are `undefined`. */
export function runKernel<Result extends tf.Tensor | tf.Tensor[] = tf.Tensor>(
  name: string,
  inputs: Record<string, tf.Tensor | undefined>,
  attributes: object = {},
): NoInfer<Result> {
  const given: tf.NamedTensorMap = {};
  for (const key in inputs) if (inputs[key]) given[key] = inputs[key];
  return tf.engine().runKernel<Result>(name, given, attributes as tf.NamedAttrMap);
}

/** Kernels trust their arguments, so each op checks them first. */
export function checkShape(
  op: string,
  name: string,
  tensor: tf.Tensor | undefined,
  shape: readonly number[],
  dtype: tf.DataType = "float32",
): void {
  if (!tensor || (tensor.dtype === dtype && tf.util.arraysEqual(tensor.shape, shape as number[])))
    return;
  throw new LpError(
    `${op}: ${name} must be ${dtype} [${shape}]; got ${tensor.dtype} [${tensor.shape}].`,
  );
}

/** Gives each of a kernel's inputs its gradient, which is worked out only if it is needed. */
type Gradients<Attributes> = (
  dy: tf.Tensor,
  saved: Record<string, tf.Tensor>,
  attributes: Attributes,
) => Record<string, () => tf.Tensor>;

/** Registers a kernel's gradient. `saved` holds the named inputs, which must be given, and the output `y`. */
export function defineGradient<Attributes>(
  kernelName: string,
  inputsToSave: string[],
  gradients: Gradients<Attributes>,
): void {
  tf.registerGradient({
    kernelName,
    inputsToSave,
    outputsToSave: [true],
    gradFunc: (dy, saved, attributes) => {
      const named = Object.fromEntries([...inputsToSave, "y"].map((name, at) => [name, saved[at]]));
      return gradients(dy as tf.Tensor, named, attributes as Attributes);
    },
  });
}

/** Replaces the values of `variable`: in place where the backend can, as `compile` requires. */
export function assign(variable: tf.Variable, value: tf.Tensor): void {
  checkShape("assign", "value", value, variable.shape, variable.dtype);
  if (hasKernel("Overwrite")) runKernel("Overwrite", { variable: isolated(variable), value });
  else variable.assign(value);
}

/** A variable that can be changed in place from the start, so no recording is made twice. */
export function variableOf(start: tf.Tensor): tf.Variable {
  return isolated(tf.variable(start));
}

/** Readies a variable for a kernel that changes it in place. */
export function isolated(variable: tf.Variable): tf.Variable {
  activeSimd()?.isolate(variable);
  return variable;
}

/** The values of `x`, through which no gradient flows. */
export function stopGradient(x: tf.Tensor): tf.Tensor {
  if (x instanceof tf.Variable) return tf.tidy(() => stopGradient(tf.clone(x)));
  // A second handle on the same data, which the tape has never seen.
  tf.backend().incRef(x.dataId);
  return tf.engine().makeTensorFromTensorInfo(x);
}
