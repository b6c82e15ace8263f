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

/** Events as the network takes them in, each `[…shape, width]`. */
export interface EventBlocks extends ResourceBlocks {
  behaviour: Block;
  knowledge: Block;
  feedback: Block;
}

/** Events as the network is asked about them, each `[…shape, width]`. */
export interface QuestionBlocks extends ResourceBlocks {
  query: Block;
  /** Of width 1. `weight` is 1 where there is an outcome to predict, and otherwise 0. */
  outcome: Block;
  weight: Block;
}

/**
 * The lists of many {@link Step}s. A place that was never written is padding, and also stands for
 * the step that every history starts with.
 */
export type StepBlocks = EventBlocks & QuestionBlocks;

const sizeOf = (shape: number[]): number => shape.reduce((size, length) => size * length);

export function floats(...shape: number[]): Block {
  return { values: new Float32Array(sizeOf(shape)), shape };
}

function indices(...shape: number[]): Block<Int32Array> {
  return { values: new Int32Array(sizeOf(shape)).fill(-1), shape };
}

export function emptyResources({ skillsPerItem }: Vocabulary, shape: number[]): ResourceBlocks {
  return {
    features: floats(...shape, widths.features),
    skills: indices(...shape, skillsPerItem),
    skillShares: floats(...shape, skillsPerItem),
    tags: indices(...shape, 2),
  };
}

export function emptyEvents(vocabulary: Vocabulary, shape: number[]): EventBlocks {
  return Object.assign(emptyResources(vocabulary, shape), {
    behaviour: floats(...shape, widths.behaviour),
    knowledge: floats(...shape, widths.knowledge),
    feedback: floats(...shape, widths.feedback),
  });
}

export function emptyQuestions(vocabulary: Vocabulary, shape: number[]): QuestionBlocks {
  return Object.assign(emptyResources(vocabulary, shape), {
    query: floats(...shape, widths.query),
    outcome: floats(...shape, 1),
    weight: floats(...shape, 1),
  });
}

export function emptySteps(vocabulary: Vocabulary, shape: number[]): StepBlocks {
  return { ...emptyEvents(vocabulary, shape), ...emptyQuestions(vocabulary, shape) };
}

export function writeResource(blocks: ResourceBlocks, place: number, input: ResourceInput): void {
  const { skills, type } = input.resource;
  const slots = widthOf(blocks.skills);
  const count = Math.min(skills.length, slots);
  for (let slot = 0; slot < count; slot++) {
    // A skill that was added after training lies outside the tables, and reads as zeros.
    blocks.skills.values[place * slots + slot] = skills[slot];
    blocks.skillShares.values[place * slots + slot] = 1 / count;
  }
  blocks.tags.values[2 * place] = type;
  if (input.itemRow >= 0) blocks.tags.values[2 * place + 1] = maxTypes + input.itemRow;
  writeList(blocks.features, place, input.features);
}

export function writeEvent(blocks: EventBlocks, place: number, step: Step): void {
  writeResource(blocks, place, step);
  writeList(blocks.behaviour, place, step.behaviour);
  writeList(blocks.knowledge, place, step.knowledge);
  writeList(blocks.feedback, place, step.feedback);
}

export function writeStep(blocks: StepBlocks, place: number, step: Step): void {
  writeEvent(blocks, place, step);
  writeList(blocks.query, place, step.query);
  if (Number.isNaN(step.outcome)) return;
  blocks.outcome.values[place] = step.outcome;
  blocks.weight.values[place] = 1;
}

/** Fills each place of `batch` with the row of `table` that `rows` names; −1 is padding. */
export function gatherSteps(
  batch: EventBlocks | QuestionBlocks,
  table: StepBlocks,
  rows: Int32Array,
): void {
  for (const [name, { values }] of Object.entries(batch) as [keyof StepBlocks, Block][]) {
    const [source, width] = [table[name].values, widthOf(table[name])];
    values.fill(values instanceof Int32Array ? -1 : 0);
    for (let place = 0, count = 1; place < rows.length; place += count, count = 1) {
      const row = rows[place];
      if (row < 0) continue;
      while (rows[place + count] === row + count) count++;
      values.set(source.subarray(row * width, (row + count) * width), place * width);
    }
  }
}

/** `[lanes, places]`: 1 for the last places of each lane, as many as the steps that it has `seen`. */
export function packSeen(seen: readonly number[], places: number): Block {
  const mask = floats(seen.length, places);
  seen.forEach((count, lane) => {
    const end = (lane + 1) * places;
    mask.values.fill(1, end - Math.min(count, places), end);
  });
  return mask;
}

function widthOf({ shape }: Block<unknown>): number {
  return shape[shape.length - 1];
}

function writeList({ values }: Block, place: number, list: readonly number[]): void {
  for (let at = 0; at < list.length; at++) values[place * list.length + at] = list[at];
}
