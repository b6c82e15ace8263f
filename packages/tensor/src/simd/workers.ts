import { builtin } from "../node.ts";

/** What a worker is sent: the compiled kernels, the heap, its own scratch space and its number. */
export interface WorkerStart {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  scratch: number;
  index: number;
}

// Text, and not a file, so that a worker starts however the package was bundled.
const life = `({ module, memory, scratch, index }) => {
  const kernels = new WebAssembly.Instance(module, { env: { memory } }).exports;
  kernels.useScratch(scratch);
  try { kernels.serve(index); } catch { kernels.abandon(); }
}`;

/**
 * How many threads can share the heap here. A browser allows more than one only inside a worker of
 * a cross-origin isolated page, since a page's own thread may not wait.
 */
export function availableThreads(): number {
  const os = builtin("node:os");
  if (os) return os.availableParallelism();
  const canWait = globalThis.crossOriginIsolated && "WorkerGlobalScope" in globalThis;
  return canWait && "Worker" in globalThis ? navigator.hardwareConcurrency : 1;
}

/** Starts a worker that never keeps the process alive. If it fails, the others do its share. */
export function startWorker(start: WorkerStart): void {
  const threads = builtin("node:worker_threads");
  try {
    if (threads) {
      const source = `(${life})(require("node:worker_threads").workerData)`;
      new threads.Worker(source, { eval: true, workerData: start, execArgv: [], env: {} })
        .on("error", () => {})
        .unref();
    } else {
      const source = new Blob([`onmessage = ({ data }) => (${life})(data)`], {
        type: "text/javascript",
      });
      new Worker(URL.createObjectURL(source)).postMessage(start);
    }
  } catch {
    // A permission model or a content security policy forbids workers.
  }
}
