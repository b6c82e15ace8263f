import { checkNumber, LpError } from "@lp/core";
import type { tf } from "@lp/tensor";
import type { Field, Scorer, Tensors } from "./scorer.ts";

type Fields = { readonly [field: string]: ArrayLike<number> | undefined };

/**
 * A scorer's fields by name or, for the field `state` alone, a plain vector. An optional `mask` is
 * non-zero for each action that is allowed. Places beyond the candidates given are never allowed.
 */
export type Observation = ArrayLike<number> | Fields;

/** Rows of numbers, in the form that `compile` takes. */
export interface Column {
  values: Float32Array | Int32Array;
  shape: readonly number[];
}

function fieldsOf(observation: Observation): Fields {
  const vector = typeof observation.length === "number";
  return vector ? { state: observation as ArrayLike<number> } : (observation as Fields);
}

/** How many places of an observation hold a candidate. */
function candidateCount(scorer: Scorer, fields: Fields): number {
  for (const name in scorer.fields) {
    const { size, perCandidate } = scorer.fields[name];
    if (perCandidate)
      return Math.min(scorer.actions, Math.ceil((fields[name]?.length ?? 0) / size));
  }
  return scorer.actions;
}

/** Whether any action is allowed. */
export function offersAction(scorer: Scorer, observation: Observation): boolean {
  const fields = fieldsOf(observation);
  const count = candidateCount(scorer, fields);
  for (let action = 0; action < count; action++) if (fields.mask?.[action] !== 0) return true;
  return false;
}

/** Names the tensors made from {@link ObservationTable.columns}. */
export function nameInputs(scorer: Scorer, tensors: readonly tf.Tensor[]): Tensors {
  const names = [...Object.keys(scorer.fields), "mask"];
  return Object.fromEntries(names.map((name, index) => [name, tensors[index]]));
}

type Part = Field & Column & { name: string; width: number };

function finiteAt(name: string, values: ArrayLike<number>, at: number): number {
  const value = values[at];
  return Number.isFinite(value) ? value : checkNumber(`An observation's ${name}[${at}]`, value);
}

function wrongLength(name: string, given: ArrayLike<number> | undefined, expected: string): Error {
  const got = given ? given.length : "none";
  return new LpError(`An observation's "${name}" must have ${expected}; got ${got}.`);
}

/** Observations, checked and copied into one flat array for each field. It grows as needed. */
export class ObservationTable {
  rows = 0;
  private capacity = 0;
  private readonly fields: Part[];
  /** The fields, and then the mask. */
  private readonly parts: Part[];

  constructor(private readonly scorer: Scorer) {
    const actions = checkNumber("actions", scorer.actions, { integer: true, min: 1 });
    const fields = { ...scorer.fields, mask: { size: actions } };
    this.parts = Object.entries<Field>(fields).map(([name, field]) => ({
      ...field,
      name,
      shape: field.perCandidate ? [actions, field.size] : [field.size],
      width: field.size * (field.perCandidate ? actions : 1),
      values: field.integer ? new Int32Array() : new Float32Array(),
    }));
    this.fields = this.parts.slice(0, -1);
  }

  /** `[rows, actions]`: 1 where allowed. */
  get mask(): ArrayLike<number> {
    return this.parts[this.parts.length - 1].values;
  }

  /** Stores an observation, by default after the last, and returns its row. */
  write(observation: Observation, row = this.rows): number {
    this.reserve(row + 1);
    const fields = fieldsOf(observation);
    const count = candidateCount(this.scorer, fields);
    for (const { name, size, perCandidate, width, values } of this.fields) {
      const given = fields[name];
      const length = perCandidate ? count * size : size;
      if (given?.length !== length) {
        const most = perCandidate ? ` (${size} for each candidate, up to ${width / size})` : "";
        throw wrongLength(name, given, `${length} numbers${most}`);
      }
      const start = row * width;
      for (let at = 0; at < length; at++) values[start + at] = finiteAt(name, given, at);
      if (length < width) values.fill(0, start + length, start + width);
    }
    this.writeMask(fields.mask, count, row);
    this.rows = Math.max(this.rows, row + 1);
    return row;
  }

  /** Views of `count` rows of each field, and then of the mask. Rows past the last are filler. */
  columns(start = 0, count = this.rows): Column[] {
    this.reserve(start + count);
    return this.parts.map(({ values, width, shape }) => ({
      values: values.subarray(start * width, (start + count) * width),
      shape: [count, ...shape],
    }));
  }

  private writeMask(given: ArrayLike<number> | undefined, count: number, row: number): void {
    if (given && given.length !== count) throw wrongLength("mask", given, `${count} numbers`);
    const { values, width } = this.parts[this.fields.length];
    for (let at = 0; at < width; at++) {
      const allowed = at < count && (!given || finiteAt("mask", given, at) !== 0);
      values[row * width + at] = allowed ? 1 : 0;
    }
  }

  private reserve(rows: number): void {
    if (rows <= this.capacity) return;
    this.capacity = Math.max(rows, 2 * this.capacity);
    for (const part of this.parts) {
      const grown = new (part.integer ? Int32Array : Float32Array)(this.capacity * part.width);
      grown.set(part.values);
      part.values = grown;
    }
  }
}
