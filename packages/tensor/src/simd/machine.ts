import { scratchBytes } from "./codes.ts";
import { Heap } from "./heap.ts";
import { kernels } from "./kernels.generated.ts";
import { availableThreads, startWorker } from "./workers.ts";

interface Exports {
  useScratch(pointer: number): void;
  run(command: number): number;
  allowWorkers(count: number): void;
  tasksByWorkers(): number;
}

/** At these sizes of network, more threads than this spend their time on each other. */
const usualThreadLimit = 8;

/** The compiled kernels, their memory and the threads that run them. */
export class Machine {
  readonly heap = new Heap();
  private threads = 1;
  private readonly module = new WebAssembly.Module(
    Uint8Array.from(atob(kernels), (letter) => letter.charCodeAt(0)),
  );
  private readonly exports = new WebAssembly.Instance(this.module, {
    env: { memory: this.heap.memory },
  }).exports as unknown as Exports;
  private workers = 0;

  constructor() {
    this.exports.useScratch(this.heap.allocate(scratchBytes).pointer);
    this.setThreads();
  }

  /** Returns how many will be used. */
  setThreads(threads = Math.min(availableThreads(), usualThreadLimit)): number {
    this.threads = availableThreads() > 1 ? threads : 1;
    this.exports.allowWorkers(this.threads - 1);
    return this.threads;
  }

  /** Starts any workers that are missing. Work goes on without them until they are ready. */
  startWorkers(): void {
    for (; this.workers < this.threads - 1; this.workers++) {
      const scratch = this.heap.allocate(scratchBytes).pointer;
      startWorker({ module: this.module, memory: this.heap.memory, scratch, index: this.workers });
    }
  }

  /** Runs the command at this address. */
  run(command: number): void {
    if (!this.exports.run(command)) throw new Error("A worker of the simd backend crashed.");
  }

  /** How many tasks the workers have done, which shows that they are running. */
  tasksByWorkers(): number {
    return this.exports.tasksByWorkers();
  }
}
