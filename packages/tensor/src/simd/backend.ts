import { LpError } from "@lp/core";
import { tf } from "../tf.ts";
import type { Kernel } from "./codes.ts";
import type { Block } from "./heap.ts";
import { Machine } from "./machine.ts";
import type { Recording } from "./recording.ts";

type DataId = tf.TensorInfo["dataId"];

/** Where a tensor's values lie. Each takes four bytes: booleans are the floats 0 and 1. */
export interface Storage {
  block: Block;
  pointer: number;
  readonly size: number;
  readonly dtype: tf.DataType;
  references: number;
}

/** A tensor that a kernel has just made. */
export interface Output extends tf.TensorInfo {
  pointer: number;
}

/** The backend in use, if it is this one. */
export function activeSimd(): SimdBackend | undefined {
  const backend = tf.backend();
  return tf.getBackend() === "simd" ? (backend as SimdBackend) : undefined;
}

/** The tfjs backend whose tensors lie in WebAssembly memory. */
export class SimdBackend extends tf.KernelBackend {
  readonly machine = new Machine();
  readonly heap = this.machine.heap;
  /** While there is one, every command and block is noted in it. */
  recording?: Recording;
  private readonly storages = new tf.DataStorage<Storage>(this, tf.engine());
  /** Room for the longest command: a map over the 30 axes longer than 1 that would fill the heap. */
  private readonly command = this.heap.allocate(1024).pointer;

  storage({ dataId }: tf.TensorInfo): Storage {
    const storage = this.storages.get(dataId);
    this.recording?.use(storage);
    return storage;
  }

  /** The address of a tensor's values, or 0 where there is no tensor. */
  pointer(tensor: tf.TensorInfo | undefined): number {
    return tensor ? this.storage(tensor).pointer : 0;
  }

  /** A tensor whose values are yet to be written. */
  output(shape: number[], dtype: tf.DataType = "float32"): Output {
    const size = tf.util.sizeFromShape(shape);
    const block = this.recording?.temporary(4 * size) ?? this.heap.allocate(4 * size);
    return this.register(block, block.pointer, shape, dtype);
  }

  /**
   * A tensor that shares the values of `x` from `offset` on. A variable changes in place, so it is
   * shared only within a recording, which knows of every such change.
   */
  view(x: tf.TensorInfo, shape: number[], offset = 0, dtype = x.dtype): Output {
    const { block, pointer } = this.storage(x);
    if (x instanceof tf.Variable && !this.recording)
      return this.copy(pointer + 4 * offset, shape, dtype);
    block.references++;
    return this.register(block, pointer + 4 * offset, shape, dtype);
  }

  /** Gives `variable` memory of its own, if it shares any with the tensor that it was made from. */
  isolate(variable: tf.Variable): void {
    const { block, pointer, references } = this.storages.get(variable.dataId);
    if (references === 1 && block.exclusive) return;
    const { recording } = this;
    this.recording = undefined;
    const copy = this.copy(pointer, variable.shape, variable.dtype);
    this.storage(copy).block.exclusive = true;
    tf.tidy(() => variable.assign(tf.engine().makeTensorFromTensorInfo(copy)));
    this.recording = recording;
  }

  /** Runs a kernel on `job`, whose words are the fields of that kernel's job class, in order. */
  launch(kernel: Kernel, tasks: number, job: number[], worthSharing = true): void {
    if (tasks === 0) return;
    if (tasks > 1 && worthSharing) this.machine.startWorkers();
    const words = [kernel, worthSharing ? tasks : -tasks, ...job];
    this.recording?.add(words);
    this.heap.integers.set(words, this.command / 4);
    this.machine.run(this.command);
  }

  /** The values themselves, not a copy. */
  values({ pointer, size, dtype }: Storage): Float32Array | Int32Array {
    const all = dtype === "int32" ? this.heap.integers : this.heap.floats;
    return all.subarray(pointer / 4, pointer / 4 + size);
  }

  override write(values: tf.BackendValues, shape: number[], dtype: tf.DataType): DataId {
    const dataId = {};
    this.move(dataId, values, shape, dtype, 1);
    return dataId;
  }

  override move(
    dataId: DataId,
    values: tf.BackendValues,
    shape: number[],
    dtype: tf.DataType,
    references: number,
  ): void {
    if (dtype === "string" || dtype === "complex64") {
      throw new LpError(`The simd backend has no ${dtype} tensors. Use the cpu backend for them.`);
    }
    const size = tf.util.sizeFromShape(shape);
    const block = this.heap.allocate(4 * size);
    const storage = { block, pointer: block.pointer, size, dtype, references };
    this.values(storage).set(values as tf.TypedArray);
    this.storages.set(dataId, storage);
    this.recording?.own(storage);
  }

  override readSync(dataId: DataId): tf.BackendValues {
    if (this.recording) {
      throw new LpError(
        "A compiled function read a tensor's values, which a replay would not do. Return the tensor instead.",
      );
    }
    return this.copyOf(this.storages.get(dataId));
  }

  override read(dataId: DataId): Promise<tf.BackendValues> {
    return Promise.resolve(this.readSync(dataId));
  }

  copyOf(storage: Storage): tf.TypedArray {
    return storage.dtype === "bool"
      ? new Uint8Array(this.values(storage))
      : this.values(storage).slice();
  }

  override disposeData(dataId: DataId, force = false): boolean {
    if (!this.storages.has(dataId)) return true;
    const storage = this.storages.get(dataId);
    storage.references = force ? 0 : storage.references - 1;
    if (storage.references > 0) return false;
    this.heap.release(storage.block);
    return this.storages.delete(dataId);
  }

  override refCount(dataId: DataId): number {
    return this.storages.has(dataId) ? this.storages.get(dataId).references : 0;
  }

  override incRef(dataId: DataId): void {
    this.storages.get(dataId).references++;
  }

  override numDataIds(): number {
    return this.storages.numDataIds();
  }

  override async time(work: () => void): Promise<tf.BackendTimingInfo> {
    const start = performance.now();
    work();
    return { kernelMs: performance.now() - start };
  }

  override memory(): { unreliable: boolean } {
    return { unreliable: false };
  }

  override floatPrecision(): 32 {
    return 32;
  }

  override dispose(): void {}

  private copy(pointer: number, shape: number[], dtype: tf.DataType): Output {
    const out = this.output(shape, dtype);
    this.heap.integers.copyWithin(
      out.pointer / 4,
      pointer / 4,
      pointer / 4 + tf.util.sizeFromShape(shape),
    );
    return out;
  }

  private register(block: Block, pointer: number, shape: number[], dtype: tf.DataType): Output {
    const dataId = {};
    const storage = { block, pointer, size: tf.util.sizeFromShape(shape), dtype, references: 1 };
    this.storages.set(dataId, storage);
    this.recording?.own(storage);
    return { dataId, shape, dtype, pointer };
  }
}
