import { WebGPUBackend } from "@tensorflow/tfjs-backend-webgpu";
import { BackendError } from "../errors.ts";
import { tf } from "../tf.ts";

/** The private parts of tfjs's backend that let other shaders join its queue. Its version is pinned. */
interface Internals {
  commandEncoder: GPUCommandEncoder;
  computePassEncoder: GPUComputePassEncoder | null;
  commandQueueOwnedIds: WeakSet<object>;
  makeUniforms(fields: { type: string; data: number[] }[]): GPUBufferBinding;
  convertAndCacheOnCPU(): void;
}

/** One run of a compute shader. Its `main` sees each tensor and number by name. */
export interface Dispatch {
  /** The body of `main`. It has `index` (the thread's), `group` and `lane` (its place in the group). */
  body: string;
  threads: number;
  reads: Record<string, tf.TensorInfo | undefined>;
  writes: Record<string, tf.TensorInfo | undefined>;
  sizes?: Record<string, number>;
  floats?: Record<string, number>;
}

export const groupSize = 64;
const scopes: GPUErrorFilter[] = ["validation", "out-of-memory"];

/** tfjs's WebGPU backend, with shaders of several outputs, and no failure that goes unreported. */
export class GpuBackend extends WebGPUBackend {
  /** Why this device can no longer be trusted. */
  failure?: string;
  private readonly internals = this as unknown as Internals;
  private readonly pipelines = new Map<string, GPUComputePipeline>();

  constructor(device: GPUDevice, info?: GPUAdapterInfo) {
    super(device, info);
    // tfjs would remember values that it has read, which an update in place makes stale.
    this.internals.convertAndCacheOnCPU = (): void => {};
    device.lost.then(({ message }) => {
      this.failure = `was lost (${message.trim() || "no reason given"})`;
    });
    for (const scope of scopes) device.pushErrorScope(scope);
  }

  /** WebGPU carries on after an error, with wrong values, so every read first asks if there was one. */
  override async getBufferData(buffer: GPUBuffer): Promise<ArrayBuffer> {
    const reading = super.getBufferData(buffer);
    const errors = scopes.map(() => this.device.popErrorScope());
    for (const scope of scopes) this.device.pushErrorScope(scope);
    for (const result of await Promise.allSettled([...errors, reading])) {
      const error = result.status === "rejected" ? result.reason : result.value;
      if (error?.message !== undefined)
        this.failure ??= `failed (${error.message.trim().split("\n")[0]})`;
    }
    if (!this.failure) return reading;
    throw new BackendError(
      `The GPU ${this.failure}, and its tensors are gone. Start again from the last saved model or checkpoint, with a smaller batch or on the simd backend.`,
    );
  }

  /** tfjs ends the compute pass for each upload, even of one number; writing to the queue does not. */
  override uploadToGPU(dataId: object): void {
    const data = this.tensorMap.get(dataId);
    if (data.resource) return;
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    const buffer = this.bufferManager.acquireBuffer(
      4 * Math.max(1, tf.util.sizeFromShape(data.shape)),
      usage,
    );
    const values = data.values as tf.TypedArray | null;
    data.resource = buffer;
    if (!values?.length) return;
    this.queue.writeBuffer(
      buffer,
      0,
      (data.dtype === "bool" ? new Int32Array(values) : values) as Int32Array<ArrayBuffer>,
    );
    Object.assign(data, { values: null });
  }

  dispatch(job: Dispatch): void {
    if (job.threads === 0) return;
    const { internals } = this;
    const tensors = Object.values({ ...job.reads, ...job.writes }).filter(
      (tensor) => tensor !== undefined,
    );
    const buffers = tensors.map(({ dataId }) => {
      this.uploadToGPU(dataId);
      internals.commandQueueOwnedIds.add(dataId);
      return { buffer: this.tensorMap.get(dataId).resource as GPUBuffer };
    });
    const numbers = internals.makeUniforms([
      ...[job.threads, ...Object.values(job.sizes ?? {})].map((value) => ({
        type: "uint32",
        data: [value],
      })),
      ...Object.values(job.floats ?? {}).map((value) => ({ type: "float32", data: [value] })),
    ]);
    const pipeline = this.pipeline(shaderOf(job));
    const entries = [numbers, ...buffers].map((resource, binding) => ({ binding, resource }));
    this.ensureCommandEncoderReady();
    internals.computePassEncoder ??= internals.commandEncoder.beginComputePass();
    const pass = internals.computePassEncoder;
    pass.setPipeline(pipeline);
    pass.setBindGroup(
      0,
      this.device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }),
    );
    const groups = Math.ceil(job.threads / groupSize);
    const across = Math.min(groups, this.device.limits.maxComputeWorkgroupsPerDimension);
    pass.dispatchWorkgroups(across, Math.ceil(groups / across));
  }

  private pipeline(code: string): GPUComputePipeline {
    const pipeline =
      this.pipelines.get(code) ??
      this.device.createComputePipeline({
        layout: "auto",
        compute: { module: this.device.createShaderModule({ code }), entryPoint: "main" },
      });
    this.pipelines.set(code, pipeline);
    return pipeline;
  }
}

function shaderOf({ body, reads, writes, sizes = {}, floats = {} }: Dispatch): string {
  const numbers = [
    ...["threads", ...Object.keys(sizes)].map((name) => [name, "u32"]),
    ...Object.keys(floats).map((name) => [name, "f32"]),
  ];
  const bindings = Object.entries({ ...reads, ...writes })
    .filter(([, tensor]) => tensor)
    .map(([name, tensor], at) => {
      const [access, type] = [
        name in writes ? "read_write" : "read",
        tensor?.dtype === "float32" ? "f32" : "i32",
      ];
      return `@group(0) @binding(${at + 1}) var<storage, ${access}> ${name}: array<${type}>;`;
    });
  return `
    struct Numbers { ${numbers.map(([name, type]) => `${name}: ${type}`).join(", ")} }
    @group(0) @binding(0) var<uniform> numbers: Numbers;
    ${bindings.join("\n")}
    @compute @workgroup_size(${groupSize})
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
      ${numbers.map(([name]) => `let ${name} = numbers.${name};`).join(" ")}
      let group = id.y * groups.x + id.x;
      let index = group * ${groupSize} + lane;
      ${body}
    }`;
}
