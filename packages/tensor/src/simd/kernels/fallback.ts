import { LpError } from "@lp/core";
import { cpuBackend } from "../../cpu.ts";
import { tf } from "../../tf.ts";
import type { SimdBackend, Storage } from "../backend.ts";
import type { Inputs } from "./shared.ts";

/** Runs the cpu backend's kernel on copies, so that every tfjs op works here, if slowly. */
export function fallBack(
  backend: SimdBackend,
  name: string,
  inputs: Inputs,
  attrs?: tf.NamedAttrMap,
): tf.TensorInfo | tf.TensorInfo[] {
  const cpu = cpuBackend();
  const sources = Object.entries(inputs)
    .filter(([, input]) => input)
    .map(([key, input]) => ({ key, shape: input.shape, storage: backend.storage(input) }));
  let several = false;

  /** Hands each result's values to `keep`. */
  function compute(keep: (result: tf.TensorInfo, index: number) => Storage): void {
    const copies: Inputs = Array.isArray(inputs) ? ([] as unknown as Inputs) : {};
    for (const { key, shape, storage } of sources) {
      copies[key] = {
        dataId: cpu.write(backend.copyOf(storage), shape, storage.dtype),
        shape,
        dtype: storage.dtype,
      };
    }
    try {
      const made = tf.getKernel(name, "cpu").kernelFunc({ inputs: copies, attrs, backend: cpu });
      several = Array.isArray(made);
      for (const [index, result] of [made].flat().entries()) {
        const values = cpu.readSync(result.dataId) as tf.TypedArray;
        const storage = keep(result, index);
        if (values.length !== storage.size)
          throw new LpError(
            `The size of ${name}'s result depends on the data, so it cannot be compiled.`,
          );
        backend.values(storage).set(values);
        if (result instanceof tf.Tensor) result.dispose();
        else cpu.disposeData(result.dataId);
      }
    } finally {
      for (const { dataId } of Object.values(copies)) cpu.disposeData(dataId);
    }
  }

  const outputs: tf.TensorInfo[] = [];
  compute(({ shape, dtype }, index) => {
    outputs[index] = backend.output(shape, dtype);
    return backend.storage(outputs[index]);
  });
  const storages = outputs.map((output) => backend.storage(output));
  backend.recording?.add(() => compute((_result, index) => storages[index]));
  return several ? outputs : outputs[0];
}
