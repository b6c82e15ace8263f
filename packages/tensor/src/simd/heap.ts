import { BackendError } from "../errors.ts";

const pageBytes = 65536;
const mostPages = 65536;
/** The kernels' shared words and constants lie below this. */
const start = 4096;
/** Kernels may read this far past the end of a block. */
const slack = 256;

/** A stretch of the heap, which is freed when its last reference is released. */
export interface Block {
  readonly pointer: number;
  readonly bytes: number;
  references: number;
  /** It holds one variable, which may be changed in place. */
  exclusive?: boolean;
}

/** WebAssembly memory, shared with the workers, and a first-fit allocator over it. */
export class Heap {
  readonly memory = new WebAssembly.Memory({ initial: 256, maximum: mostPages, shared: true });
  floats = new Float32Array(this.memory.buffer);
  integers = new Int32Array(this.memory.buffer);
  bytesInUse = 0;
  /** Free stretches, in order of address. The last reaches the limit, and is never used up. */
  private readonly gaps = [{ from: start, to: mostPages * pageBytes - slack }];

  allocate(wanted: number): Block {
    const bytes = Math.ceil(Math.max(wanted, 1) / 64) * 64;
    const last = this.gaps.length - 1;
    const index = this.gaps.findIndex(
      ({ from, to }, at) => to - from >= bytes + Number(at === last),
    );
    if (index < 0) throw this.exhausted(bytes);
    const gap = this.gaps[index];
    const pointer = gap.from;
    this.reach(pointer + bytes + slack, bytes);
    gap.from += bytes;
    if (gap.from === gap.to) this.gaps.splice(index, 1);
    this.bytesInUse += bytes;
    return { pointer, bytes, references: 1 };
  }

  release(block: Block): void {
    if (--block.references > 0) return;
    this.bytesInUse -= block.bytes;
    const [from, to] = [block.pointer, block.pointer + block.bytes];
    const index = this.gaps.findIndex((gap) => gap.from >= to);
    const after = this.gaps[index];
    const before = index > 0 && this.gaps[index - 1].to === from ? this.gaps[index - 1] : undefined;
    if (before && after.from === to) {
      after.from = before.from;
      this.gaps.splice(index - 1, 1);
    } else if (before) before.to = to;
    else if (after.from === to) after.from = from;
    else this.gaps.splice(index, 0, { from, to });
  }

  private reach(end: number, bytes: number): void {
    const size = this.floats.byteLength;
    if (end <= size) return;
    const pages = Math.min(mostPages, Math.ceil(Math.max(end, size * 1.25) / pageBytes));
    try {
      this.memory.grow(pages - size / pageBytes);
    } catch {
      throw this.exhausted(bytes);
    }
    this.floats = new Float32Array(this.memory.buffer);
    this.integers = new Int32Array(this.memory.buffer);
  }

  private exhausted(bytes: number): BackendError {
    const megabytes = (count: number): string => `${Math.ceil(count / 2 ** 20)} MB`;
    return new BackendError(
      `The simd backend has no room for ${megabytes(bytes)} more: it holds ${megabytes(this.bytesInUse)}, and its limit is 4096 MB or what the system allows. Use smaller batches, put less data on the device at once, or dispose of tensors that are no longer needed.`,
    );
  }
}
