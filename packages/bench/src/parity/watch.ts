import { Adam, type AdamState, type tf } from "@lp/tensor";

export interface Traffic {
  dispatches: number;
  readBacks: number;
}

/** Calls `before` ahead of every call of a method, until the returned function is called. */
function spy<Target extends object>(
  target: Target,
  name: keyof Target,
  before: (self: Target) => void,
): () => void {
  const original = target[name] as (...inputs: unknown[]) => tf.Tensor;
  const replace = (method: unknown): void =>
    void Object.defineProperty(target, name, { value: method, configurable: true });
  replace(function (this: Target, ...inputs: unknown[]): unknown {
    before(this);
    return original.apply(this, inputs);
  });
  return () => replace(original);
}

/**
 * Runs `train`, and reports what its optimizers saw. `gradients` is each one's running mean of the
 * gradients. `perStep` is the least work between two steps of the optimizer that took most, counted
 * at the WebGPU API itself, so it also shows that shaders ran.
 */
export async function watch<Result>(
  train: () => Promise<Result>,
): Promise<{ result: Result; gradients: Float32Array[]; perStep: Traffic }> {
  const states: Promise<AdamState>[] = [];
  const total = { dispatches: 0, readBacks: 0 };
  const marks = new Map<Adam, Traffic[]>();
  const undo = [
    spy(Adam.prototype, "dispose", (adam) => states.push(adam.export())),
    spy(Adam.prototype, "update", (adam) =>
      marks.set(adam, [...(marks.get(adam) ?? []), { ...total }]),
    ),
  ];
  if ("GPUBuffer" in globalThis) {
    undo.push(spy(GPUComputePassEncoder.prototype, "dispatchWorkgroups", () => total.dispatches++));
    undo.push(spy(GPUBuffer.prototype, "mapAsync", () => total.readBacks++));
  }
  const result = await train().finally(() => {
    for (const restore of undo) restore();
  });
  const [longest = []] = [...marks.values()].sort((a, b) => b.length - a.length);
  const least = (key: keyof Traffic): number =>
    longest.length < 2
      ? 0
      : Math.min(...longest.slice(1).map((mark, at) => mark[key] - longest[at][key]));
  const gradients = (await Promise.all(states)).map(({ mean }) => mean);
  return {
    result,
    gradients,
    perStep: { dispatches: least("dispatches"), readBacks: least("readBacks") },
  };
}
