import { type Compiled, compile, type tf } from "@lp/tensor";
import { maxTypes } from "./resources.ts";
import { type ResourceInput, type Step, type Vocabulary, widths } from "./steps.ts";

/** Values with their shape, on their way to the device. */
export interface Block<Values = Float32Array> {
  values: Values;
  shape: number[];
}

/** Resources, each `[…shape, width]`. An index of −1 is padding. */
export interface ResourceBlocks {
  features: Block;
  skills: Block<Int32Array>;
  skillShares: Block;
  /** The type's row and the item's own. */
  tags: Block<Int32Array>;
}

export interface EventBlocks extends ResourceBlocks {
  behaviour: Block;
  knowledge: Block;
  feedback: Block;
}

/** The answers to predict; `weight` is 0 where there is none. */
export interface QueryBlocks extends ResourceBlocks {
  query: Block;
  outcome: Block;
  weight: Block;
}

export type Tensors<T> = Record<keyof T, tf.Tensor>;
type TensorGroups<Groups extends object[]> = { [At in keyof Groups]: Tensors<Groups[At]> };

export function floats(...shape: number[]): Block {
  return { values: new Float32Array(shape.reduce((size, length) => size * length)), shape };
}

function indices(...shape: number[]): Block<Int32Array> {
  return { values: new Int32Array(shape.reduce((size, length) => size * length)).fill(-1), shape };
}

/** Packs resources, in the order of `shape`; `undefined` is padding. */
export function packResources(
  vocabulary: Vocabulary,
  inputs: readonly (ResourceInput | undefined)[],
  shape: number[],
): ResourceBlocks {
  const { skillsPerItem } = vocabulary;
  const blocks = {
    features: packLists(inputs, shape, widths.features, (input) => input.features),
    skills: indices(...shape, skillsPerItem),
    skillShares: floats(...shape, skillsPerItem),
    tags: indices(...shape, 2),
  };
  inputs.forEach((input, at) => {
    if (!input) return;
    const { skills, type } = input.resource;
    const count = Math.min(skills.length, skillsPerItem);
    for (let slot = 0; slot < count; slot++) {
      // A skill that was added after training lies outside the tables, and reads as zeros.
      blocks.skills.values[at * skillsPerItem + slot] = skills[slot];
      blocks.skillShares.values[at * skillsPerItem + slot] = 1 / count;
    }
    blocks.tags.values[2 * at] = type;
    if (input.itemRow >= 0) blocks.tags.values[2 * at + 1] = maxTypes + input.itemRow;
  });
  return blocks;
}

/** Packs events. `undefined` is padding, and also the step that every history starts with. */
export function packEvents(
  vocabulary: Vocabulary,
  steps: readonly (Step | undefined)[],
  shape: number[],
): EventBlocks {
  return {
    ...packResources(vocabulary, steps, shape),
    behaviour: packLists(steps, shape, widths.behaviour, (step) => step.behaviour),
    knowledge: packLists(steps, shape, widths.knowledge, (step) => step.knowledge),
    feedback: packLists(steps, shape, widths.feedback, (step) => step.feedback),
  };
}

export function packQueries(
  vocabulary: Vocabulary,
  steps: readonly (Step | undefined)[],
  shape: number[],
): QueryBlocks {
  const [outcome, weight] = [floats(...shape), floats(...shape)];
  steps.forEach((step, at) => {
    if (!step || Number.isNaN(step.outcome)) return;
    outcome.values[at] = step.outcome;
    weight.values[at] = 1;
  });
  const query = packLists(steps, shape, widths.query, (step) => step.query);
  return { ...packResources(vocabulary, steps, shape), query, outcome, weight };
}

/** `[lanes, window]`: 1 for the places of each lane's window that its `seen` steps have filled. */
export function packSeen(seen: readonly number[], window: number): Block {
  const mask = floats(seen.length, window);
  seen.forEach((count, lane) => {
    mask.values.fill(1, (lane + 1) * window - Math.min(count, window), (lane + 1) * window);
  });
  return mask;
}

function packLists<Row>(
  rows: readonly (Row | undefined)[],
  shape: number[],
  width: number,
  listOf: (row: Row) => number[],
): Block {
  const block = floats(...shape, width);
  const { values } = block;
  rows.forEach((row, at) => {
    if (!row) return;
    const list = listOf(row);
    for (let column = 0; column < width; column++) values[at * width + column] = list[column];
  });
  return block;
}

/** A compiled function of groups of named blocks. */
export interface Program<Groups extends object[], Output extends string> {
  run(...groups: Groups): void;
  read(...groups: Groups): Promise<Record<Output, Float32Array>>;
  dispose(): void;
}

/** Like `compile`, for more arguments than can be told apart by position. */
export function compileGroups<Groups extends object[], Output extends string>(
  body: (...groups: TensorGroups<Groups>) => Record<Output, tf.Tensor>,
): Program<Groups, Output> {
  let names: string[][] | undefined;
  const flatten = (groups: Groups): Block[] => {
    names ??= groups.map((group) => Object.keys(group));
    return names.flatMap((keys, at) =>
      keys.map((key) => (groups[at] as Record<string, Block>)[key]),
    );
  };
  const compiled: Compiled<tf.Tensor[], Output> = compile((...tensors: tf.Tensor[]) => {
    let next = 0;
    const groups = names?.map((keys) =>
      Object.fromEntries(keys.map((key) => [key, tensors[next++]])),
    );
    return body(...(groups as TensorGroups<Groups>));
  });
  return {
    run: (...groups) => compiled.run(...flatten(groups)),
    read: (...groups) => compiled.read(...flatten(groups)),
    dispose: () => compiled.dispose(),
  };
}
