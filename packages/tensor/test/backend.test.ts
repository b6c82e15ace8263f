import { afterEach, expect, test, vi } from "vitest";
import { tf, useBackend } from "../src/index.ts";
import { timeStep } from "../src/probe.ts";
import { findAdapter } from "../src/webgpu/adapter.ts";

vi.mock("../src/probe.ts", { spy: true });
vi.mock("../src/webgpu/open.ts", () => ({
  openDevice: async () =>
    void (
      tf.findBackendFactory("webgpu") ??
      tf.registerBackend("webgpu", () => tf.findBackend("cpu"), 0)
    ),
}));
afterEach(() => vi.unstubAllGlobals());

const offerAdapter = (info) =>
  vi.stubGlobal("navigator", { gpu: { requestAdapter: async () => info && { info } } });

test("simd is in use before any backend is chosen", () => {
  tf.scalar(1);
  expect(tf.getBackend()).toBe("simd");
});

test("a backend that is missing says what to install, and nothing takes its place", async () => {
  await useBackend("cpu");
  await expect(useBackend("tensorflow")).rejects.toThrow("npm install @tensorflow/tfjs-node");
  await expect(useBackend("webgpu")).rejects.toThrow("npm install webgpu");
  offerAdapter(null);
  await expect(useBackend("webgpu")).rejects.toThrow("found no adapter");
  await expect(useBackend("cuda")).rejects.toThrow(
    'one of auto, simd, webgpu, tensorflow, cpu; got "cuda"',
  );
  await expect(useBackend("simd", { threads: 0 })).rejects.toThrow(
    "threads must be a whole number",
  );
  expect(tf.getBackend()).toBe("cpu");
});

test.each([
  { architecture: "swiftshader" },
  { description: "llvmpipe (LLVM 15)" },
  { vendor: "any", isFallbackAdapter: true },
])("auto never takes a software adapter: %o", async (info) => {
  offerAdapter(info);
  expect((await findAdapter()).software).toBe(true);
  expect(await useBackend()).toEqual({
    name: "simd",
    description: expect.stringContaining("adapter is software"),
  });
});

test.each([
  [1, "webgpu", "1.0 ms on the GPU and 3.0 ms on the CPU"],
  [2.5, "simd", "2.5 ms on the GPU"],
  [new Error("It broke."), "simd", "failed its trial: It broke."],
])("auto takes a hardware GPU only where it is clearly faster: %s", async (onGpu, name, reason) => {
  offerAdapter({ vendor: "nvidia", architecture: "hopper" });
  vi.mocked(timeStep)
    .mockResolvedValueOnce(3)
    [onGpu instanceof Error ? "mockRejectedValueOnce" : "mockResolvedValueOnce"](onGpu);
  expect(await useBackend()).toEqual({ name, description: expect.stringContaining(reason) });
  expect(tf.getBackend()).toBe(name);
});
