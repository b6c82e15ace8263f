import { LpError } from "@lp/core";
import { type Input, isTensor, shaped, typeOf } from "../input.ts";
import { tf } from "../tf.ts";
import type { SimdBackend, Storage } from "./backend.ts";
import { Recording } from "./recording.ts";

export type Body = (...inputs: tf.Tensor[]) => Record<string, tf.Tensor>;

/** An argument, ready to be copied into place. */
interface Argument {
  values: ArrayLike<number>;
  shape: readonly number[];
  dtype: tf.DataType;
}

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
    const given = inputs.map((input) => argument(backend, input));
    let key = "";
    for (const { dtype, shape } of given) key += `${dtype}${shape}`;
    let program = this.byShapes.get(key);
    if (program?.recording.isCurrent()) {
      for (const [at, storage] of program.inputs.entries())
        backend.values(storage).set(given[at].values);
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
        const tensors = given.map(({ values, shape, dtype }) =>
          tf.engine().makeTensor(values as Float32Array, [...shape], dtype),
        );
        program.inputs = tensors.map((tensor) => backend.storage(tensor));
        program.outputs = Object.entries(this.body(...tensors)).map(([name, tensor]) => [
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

function argument(backend: SimdBackend, input: Input): Argument {
  if (isTensor(input))
    return {
      values: backend.values(backend.storage(input)),
      shape: input.shape,
      dtype: input.dtype,
    };
  const { values, shape } = shaped(input);
  return { values, shape, dtype: typeOf(values) };
}

function makeRoom(): void {
  let bytes = 0;
  const newestFirst = [...programs].sort((a, b) => b.lastUsed - a.lastUsed);
  for (const [rank, program] of newestFirst.entries()) {
    bytes += program.recording.bytes;
    if (rank >= mostPrograms || bytes > mostBytes) program.forget();
  }
}
