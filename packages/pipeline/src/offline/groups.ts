import type { DecisionLog } from "@lp/core";
import type { Evaluation } from "@lp/ope";
import type { LearnerGroup } from "@lp/report";
import type { Feature } from "./features.ts";

/** A feature that is known before an episode and stays put through it, cut into levels. */
export interface Axis {
  feature: number;
  /** A value belongs to the first level whose cut it does not exceed, or else to the last. */
  cuts: number[];
  levels: string[];
}

/** The strata of the offline paper's Table 8, and those among them that keep the old policy. */
export interface Groups {
  axes: Axis[];
  keepOldPolicy: string[];
}

const levelNames = [[], ["low", "high"], ["low", "mid", "high"]];
const separator = ", ";

/**
 * Cuts two features into thirds of the episodes. Only a feature that no episode changes will do:
 * any other could be moved by the policy itself.
 */
export function findAxes(log: DecisionLog, features: readonly Feature[]): Axis[] {
  const { state, stateSize } = log;
  const starts = log.episodeOffsets.subarray(0, -1);
  const staysPut = (feature: number): boolean =>
    starts.every((start, episode) => {
      for (let step = start + 1; step < log.episodeOffsets[episode + 1]; step++) {
        if (state[step * stateSize + feature] !== state[start * stateSize + feature]) return false;
      }
      return true;
    });
  const axes: Axis[] = [];
  for (const [feature, { stratum }] of features.entries()) {
    if (axes.length === 2 || stratum === undefined || !staysPut(feature)) continue;
    const values = Float32Array.from(starts, (start) => state[start * stateSize + feature]).sort();
    const thirds = [1, 2].map((third) => values[Math.floor((third * values.length) / 3)]);
    const cuts = [...new Set(thirds)].filter((cut) => cut < values[values.length - 1]);
    const levels = levelNames[cuts.length].map((level) => `${level} ${stratum}`);
    if (cuts.length > 0) axes.push({ feature, cuts, levels });
  }
  return axes;
}

/** The name of the group that the state at `state[start…]` belongs to. */
export function groupOf(axes: readonly Axis[], state: Float32Array, start: number): string {
  const level = ({ feature, cuts, levels }: Axis): string =>
    levels[cuts.filter((cut) => state[start + feature] > cut).length];
  return axes.map(level).join(separator);
}

/** Each episode's group. */
export function strataOf(log: DecisionLog, axes: readonly Axis[]): string[] | undefined {
  if (axes.length === 0) return undefined;
  const starts = log.episodeOffsets.subarray(0, -1);
  return Array.from(starts, (start) => groupOf(axes, log.state, start * log.stateSize));
}

/** Turns the upper half of a 95% interval into that of a one-sided 90% one. */
const likely = 1.2816 / 1.96;

/** The groups whose loss is likely. Sparing a group costs little, so proof is not asked for. */
export function harmedGroups({ byStratum }: Evaluation): string[] {
  return byStratum
    .filter(
      ({ adequate, improvement: { value, upper } }) =>
        adequate && value !== null && upper !== null && value + likely * (upper - value) < 0,
    )
    .map(({ stratum }) => stratum);
}

/** Every combination of levels, with what `evaluation` found for it. */
export function describeGroups(
  { axes, keepOldPolicy }: Groups,
  evaluation: Evaluation,
): LearnerGroup[] {
  if (axes.length === 0) return [];
  const combinations = axes.reduce<string[][]>(
    (earlier, { levels }) => earlier.flatMap((names) => levels.map((level) => [...names, level])),
    [[]],
  );
  return combinations.map((levels) => {
    const name = levels.join(separator);
    const found = evaluation.byStratum.find(({ stratum }) => stratum === name);
    return {
      name,
      levels,
      share: (found?.episodes ?? 0) / evaluation.diagnostics.episodes,
      improvement: found?.adequate ? found.improvement : undefined,
      keepsOldPolicy: keepOldPolicy.includes(name),
    };
  });
}
