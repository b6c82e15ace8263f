import { tf } from "../tf.ts";
import type { Storage } from "./backend.ts";
import type { Block } from "./heap.ts";
import type { Machine } from "./machine.ts";

/** The commands of one call, and the memory that they use, kept so that they can be run again. */
export class Recording {
  /** The address of a command, or a kernel that has no WebAssembly form. */
  private readonly steps: (number | (() => void))[] = [];
  private readonly blocks = new Set<Block>();
  private readonly temporaries: Block[] = [];
  private readonly made = new Set<Storage>();
  /** Tensors from outside, such as parameters and data. */
  private readonly borrowed: Storage[] = [];
  /** Variables that were used, with the data that each then had. */
  private readonly variables = new Map<tf.Variable, object>();
  private readonly changed: Storage[] = [];
  /** Memory that only this recording holds. */
  bytes = 0;

  constructor(private readonly machine: Machine) {}

  /** Notes a tensor that was made while recording. */
  own(storage: Storage): void {
    this.made.add(storage);
    if (!this.blocks.has(storage.block)) this.bytes += storage.block.bytes;
    this.hold(storage.block);
  }

  /** Notes a tensor that a command reads or writes. */
  use(storage: Storage): void {
    if (this.made.has(storage) || this.borrowed.includes(storage)) return;
    this.borrowed.push(storage);
    this.hold(storage.block);
  }

  /** Notes any variables among a kernel's inputs. */
  watch(inputs: tf.TensorInfo[]): void {
    for (const input of inputs) {
      if (input instanceof tf.Variable && !this.variables.has(input))
        this.variables.set(input, input.dataId);
    }
  }

  /** Notes a variable that is about to change in place, and returns the live tensors that share it. */
  changes(storage: Storage): Storage[] {
    this.changed.push(storage);
    return [...this.made].filter((view) => view.block === storage.block && view.references > 0);
  }

  /** Room for a result: if possible, that of one which is no longer needed, and still in the cache. */
  temporary(bytes: number): Block {
    const fits = (block: Block): boolean =>
      block.references === 1 && block.bytes >= bytes && block.bytes <= 2 * bytes + 64;
    const block = this.temporaries.findLast(fits) ?? this.allocate(bytes);
    if (!this.temporaries.includes(block)) this.temporaries.push(block);
    block.references++;
    return block;
  }

  add(step: number[] | (() => void)): void {
    if (typeof step === "function") this.steps.push(step);
    else {
      const { pointer } = this.allocate(4 * step.length);
      this.machine.heap.integers.set(step, pointer / 4);
      this.steps.push(pointer);
    }
  }

  /** Ends the recording. Returns whether a tensor that was made in it is still alive. */
  finish(): boolean {
    const escaped = [...this.made].some((storage) => storage.references > 0);
    this.made.clear();
    return escaped;
  }

  /** False once a tensor from outside is gone or has moved, or shares a variable that would change. */
  isCurrent(): boolean {
    for (const [variable, dataId] of this.variables) if (variable.dataId !== dataId) return false;
    return (
      this.borrowed.every(({ references }) => references > 0) &&
      this.changed.every(({ references }) => references === 1)
    );
  }

  replay(): void {
    for (const step of this.steps) {
      if (typeof step === "number") this.machine.run(step);
      else step();
    }
  }

  dispose(): void {
    for (const block of this.blocks) this.machine.heap.release(block);
    this.blocks.clear();
  }

  private allocate(bytes: number): Block {
    const block = this.machine.heap.allocate(bytes);
    this.blocks.add(block);
    this.bytes += block.bytes;
    return block;
  }

  private hold(block: Block): void {
    if (this.blocks.has(block)) return;
    this.blocks.add(block);
    block.references++;
  }
}
