import { LpError } from "@lp/core";
import { type Input, isTensor, type ShapedValues, shaped, toTensor, typeOf } from "../input.ts";
import { tf } from "../tf.ts";
import type { SimdBackend, Storage } from "./backend.ts";
import { Recording } from "./recording.ts";

export type Body = (...inputs: tf.Tensor[]) => Record<string, tf.Tensor>;

type Argument = tf.Tensor | ShapedValues;

/** A recording, with the places of its arguments and results. */
interface Program {
  recording: Recording;
  inputs: Storage[];
  outputs: [string, Storage][];
  lastUsed: number;
  forget(): void;
}

// Past these limits, the recordings of all compiled functions that have gone longest unused are dropped.
const mostPrograms = 512;
const mostBytes = 512 * 2 ** 20;
const programs = new Set<Program>();
let clock = 0;

/** Runs a function by recording it once for each set of argument shapes, and then replaying that. */
export class Replayer {
  private readonly byShapes = new Map<string, Program>();

  constructor(private readonly body: Body) {}

  /** Returns where the results lie, until the next call. */
  call(backend: SimdBackend, inputs: Input[]): [string, Storage][] {
    if (backend.recording)
      throw new LpError("A compiled function may run another, but not read from it.");
    const given = inputs.map((input) => (isTensor(input) ? input : shaped(input)));
    let key = "";
    for (const input of given)
      key += `${isTensor(input) ? "tensor" : typeOf(input.values)}${input.shape}`;
    let program = this.byShapes.get(key);
    if (program?.recording.isCurrent() && bind(backend, program, given)) {
      program.recording.replay();
    } else {
      program?.forget();
      makeRoom();
      program = this.record(backend, given, key);
    }
    program.lastUsed = ++clock;
    return program.outputs;
  }

  dispose(): void {
    for (const program of this.byShapes.values()) program.forget();
  }

  private record(backend: SimdBackend, given: Argument[], key: string): Program {
    const recording = new Recording(backend.machine);
    const forget = (): void => {
      recording.dispose();
      this.byShapes.delete(key);
      programs.delete(program);
    };
    const program: Program = { recording, inputs: [], outputs: [], lastUsed: 0, forget };
    backend.recording = recording;
    try {
      tf.tidy(() => {
        const tensors = given.map((input) => (isTensor(input) ? input : toTensor(input)));
        program.inputs = tensors.map((tensor) => backend.storage(tensor));
        const outputs = this.body(...tensors);
        recording.watch(Object.values(outputs));
        program.outputs = Object.entries(outputs).map(([name, tensor]) => [
          name,
          backend.storage(tensor),
        ]);
      });
      if (recording.finish()) {
        throw new LpError(
          "A tensor made inside a compiled function outlived it. Make lasting tensors outside, and change them with this package's assign.",
        );
      }
    } catch (error) {
      forget();
      throw error;
    } finally {
      backend.recording = undefined;
    }
    this.byShapes.set(key, program);
    programs.add(program);
    return program;
  }
}

/** Copies values into their places. A tensor is used where it lies, so it must be the recorded one. */
function bind(backend: SimdBackend, { inputs }: Program, given: Argument[]): boolean {
  return given.every((input, at) => {
    if (isTensor(input)) return backend.storage(input) === inputs[at];
    backend.values(inputs[at]).set(input.values);
    return true;
  });
}

function makeRoom(): void {
  let bytes = 0;
  const newestFirst = [...programs].sort((a, b) => b.lastUsed - a.lastUsed);
  for (const [rank, program] of newestFirst.entries()) {
    bytes += program.recording.bytes;
    if (rank >= mostPrograms || bytes > mostBytes) program.forget();
  }
}
