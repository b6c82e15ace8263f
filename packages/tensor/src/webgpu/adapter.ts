import { BackendError } from "../errors.ts";
import { builtin, loadOptional } from "../node.ts";

interface Dawn {
  create(flags: string[]): GPU;
  globals: object;
}

export interface Adapter {
  adapter: GPUAdapter;
  description: string;
  /** It runs shaders on the CPU, which suits tests and nothing else. */
  software: boolean;
}

/** Finds the fastest WebGPU adapter: the browser's or, in Node, Dawn's. */
export async function findAdapter(): Promise<Adapter> {
  if (!globalThis.navigator?.gpu && builtin("node:module")) {
    const dawn = await loadOptional<Dawn>(
      ["webgpu"],
      "The webgpu backend needs an optional package in Node: npm install webgpu.",
    );
    Object.assign(globalThis, dawn.globals);
    globalThis.navigator ??= {} as Navigator;
    Object.assign(navigator, { gpu: dawn.create([]) });
  }
  const adapter = await globalThis.navigator?.gpu?.requestAdapter({
    powerPreference: "high-performance",
  });
  if (!adapter) {
    throw new BackendError(
      "WebGPU found no adapter. It needs a GPU with a Vulkan, Metal or Direct3D 12 driver and, in a browser, a secure page. Use the simd backend instead.",
    );
  }
  const { info } = adapter as GPUAdapter & {
    info?: GPUAdapterInfo & { isFallbackAdapter?: boolean };
  };
  const name =
    [info?.vendor, info?.architecture, info?.description || info?.device]
      .filter(Boolean)
      .join(" ") || "an unnamed adapter";
  const software =
    Boolean(info?.isFallbackAdapter ?? adapter.isFallbackAdapter) ||
    /swiftshader|llvmpipe|lavapipe|software|basic.render|warp/i.test(name);
  return {
    adapter,
    software,
    description: `WebGPU on ${name}${software ? ", a software adapter" : ""}`,
  };
}
