import { builtin, loadOptional } from "./node.ts";
import { mendGradients } from "./ops/mended-gradients.ts";
import { tf } from "./tf.ts";

/** Loads tfjs-node, which registers the `tensorflow` backend, and describes it. */
export async function openTensorflow(): Promise<string> {
  if (!tf.findBackendFactory("tensorflow")) {
    const util = builtin("node:util");
    if (util) {
      process.env.TF_CPP_MIN_LOG_LEVEL ??= "2";
      // tfjs-node 4.22 still calls these, which Node 23 removed (tensorflow/tfjs#8609).
      const isNullOrUndefined = (value: unknown): boolean => value === null || value === undefined;
      Object.assign(util, { isNullOrUndefined, isArray: Array.isArray });
    }
    // Its own copy of tfjs, where it has one, would warn of each kernel that it registers again.
    const quiet = tf.env().getBool("PROD");
    tf.env().set("PROD", true);
    await loadOptional(
      ["@tensorflow/tfjs-node-gpu", "@tensorflow/tfjs-node"],
      "The tensorflow backend needs an optional package: npm install @tensorflow/tfjs-node@4.22.0, or @tensorflow/tfjs-node-gpu@4.22.0 for CUDA.",
    ).finally(() => tf.env().set("PROD", quiet));
    mendGradients();
  }
  const backend = tf.findBackend("tensorflow") as unknown as {
    isUsingGpuDevice: boolean;
    binding: { TF_Version: string };
  } | null;
  return `TensorFlow ${backend?.binding.TF_Version} on ${backend?.isUsingGpuDevice ? "CUDA" : "the CPU"}`;
}
