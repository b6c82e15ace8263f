import { LpError, OptionError, withDefaults } from "@lp/core";
import { type LogInput, toLog } from "./log/input.ts";
import { stepsOf } from "./log/steps.ts";
import {
  checkOptionNames,
  type InferenceOptions,
  type ReturnOptions,
  type Settings,
  settingsOf,
} from "./options.ts";
import type { Evaluation } from "./result.ts";
import { bucketCount, hashLearners } from "./sums/learners.ts";
import { slotWidth, type Table } from "./sums/table.ts";
import { addSteps, emptyTally, mergeTally, type Tally } from "./sums/tally.ts";
import { summarize } from "./verdict/summarize.ts";

const format = "lp-ope-accumulator/1";

type SavedTable = Omit<Table, "rows"> & { rows: number[][] };

/** An accumulator as plain data. It holds hashes of learners, never their identifiers. */
export interface SavedAccumulator extends Omit<Tally, "table" | "strata"> {
  format: typeof format;
  settings: Settings;
  table: SavedTable;
  strata: [string, SavedTable][];
}

/**
 * Evaluates a log that arrives in parts, in memory that does not grow with it. However the episodes
 * are split and merged, the result is that of `evaluate` with `marginal: false`, up to rounding.
 */
export class Accumulator {
  private readonly settings: Settings;
  private readonly tally = emptyTally();

  constructor(options: ReturnOptions & InferenceOptions = {}) {
    checkOptionNames(options);
    this.settings = settingsOf(options);
  }

  /** Adds whole episodes, with their propensities. A batch that is refused changes nothing. */
  add(input: LogInput): this {
    const log = toLog(input);
    if (log.action.length > 0) addSteps(this.tally, stepsOf(log, this.settings), hashLearners(log));
    return this;
  }

  /** Adds all that `other` has seen, and leaves `other` as it was. */
  merge(other: Accumulator): this {
    for (const key of ["gamma", "horizon", "propensities"] as const) {
      if (this.settings[key] === other.settings[key]) continue;
      const values = `${this.settings[key]} and ${other.settings[key]}`;
      throw new OptionError(`Accumulators must share their ${key} to be merged; got ${values}.`);
    }
    mergeTally(this.tally, other.tally);
    return this;
  }

  /** The evaluation of everything so far. `options` replace those given to the constructor. */
  result(options: Omit<InferenceOptions, "propensities"> = {}): Evaluation {
    checkOptionNames(options);
    const { gamma, horizon, propensities } = this.settings;
    const settings = settingsOf({
      ...withDefaults(this.settings, options),
      gamma,
      horizon,
      propensities,
    });
    return summarize(structuredClone(this.tally), settings).evaluation;
  }

  toJSON(): SavedAccumulator {
    const save = (table: Table): SavedTable => ({
      ...table,
      rows: table.rows.map((row) => [...row]),
    });
    const { table, strata, ...rest } = structuredClone(this.tally);
    return {
      format,
      settings: { ...this.settings },
      ...rest,
      table: save(table),
      strata: [...strata].map(([label, part]) => [label, save(part)]),
    };
  }

  /** Restores what {@link Accumulator.toJSON} returned, or `JSON.parse` made of it. */
  static fromJSON(data: unknown): Accumulator {
    const saved = data as SavedAccumulator | undefined;
    if (saved?.format !== format || !saved.settings || !Array.isArray(saved.strata))
      throw damaged();
    const accumulator = new Accumulator(saved.settings);
    const { actions, hasValues, profile } = saved;
    const table = restore(saved.table);
    if ((profile?.episodes ?? 0) !== (table.slots[1]?.count ?? 0)) throw damaged();
    const strata = new Map(saved.strata.map(([label, part]) => [label, restore(part)]));
    Object.assign(accumulator.tally, { actions, hasValues, profile, table, strata });
    return accumulator;
  }
}

function restore(saved: SavedTable): Table {
  const { rows, slots, learners } = saved ?? {};
  const whole = (row: number[]): boolean =>
    Array.isArray(row) &&
    row.length % slotWidth === 0 &&
    row.length <= slots.length * slotWidth &&
    row.every(Number.isFinite);
  if (rows?.length !== bucketCount || !slots || !learners || !rows.every(whole)) throw damaged();
  return {
    ...structuredClone({ slots, learners }),
    rows: rows.map((row) => Float64Array.from(row)),
  };
}

function damaged(): LpError {
  return new LpError(
    `Expected a whole accumulator in the format ${format}. Save it again from its part of the log, with this release.`,
  );
}
