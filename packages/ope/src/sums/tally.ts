import { LogError } from "@lp/core";
import type { EvaluationLog } from "../log/input.ts";
import type { Steps } from "../log/steps.ts";
import { mergeProfiles, type Profile, profileOf } from "./profile.ts";
import { addEpisodes, emptyTable, mergeTable, type Table } from "./table.ts";

/** All that is kept of a log. Its size depends on the horizon and the strata, not on the log. */
export interface Tally {
  actions: readonly string[];
  hasValues: boolean;
  profile?: Profile;
  table: Table;
  strata: Map<string, Table>;
}

const mostStrata = 100;

export function emptyTally(): Tally {
  return { actions: [], hasValues: false, table: emptyTable(), strata: new Map() };
}

/** Adds a batch of episodes. If it is refused, the tally is as it was. */
export function addSteps(tally: Tally, steps: Steps, hashes: Uint32Array): void {
  const strata = episodesByStratum(steps.log);
  admit(tally, steps.log.actions, steps.log.q !== undefined, profileOf(steps), strata.keys());
  addEpisodes(tally.table, steps, hashes);
  for (const [label, episodes] of strata) {
    addEpisodes(tableOf(tally, label), steps, hashes, Int32Array.from(episodes));
  }
}

export function mergeTally(tally: Tally, other: Tally): void {
  if (!other.profile) return;
  admit(tally, other.actions, other.hasValues, other.profile, other.strata.keys());
  mergeTable(tally.table, other.table);
  for (const [label, table] of other.strata) mergeTable(tableOf(tally, label), table);
}

function episodesByStratum({ strata }: EvaluationLog): Map<string, number[]> {
  const episodes = new Map<string, number[]>();
  strata?.forEach((stratum, episode) => {
    if (stratum == null) return;
    const label = String(stratum);
    const list = episodes.get(label) ?? [];
    if (list.push(episode) === 1) episodes.set(label, list);
  });
  return episodes;
}

function admit(
  tally: Tally,
  actions: readonly string[],
  hasValues: boolean,
  profile: Profile,
  labels: Iterable<string>,
): void {
  const strata = new Set([...tally.strata.keys(), ...labels]).size;
  if (strata > mostStrata) {
    const problem = `expected at most ${mostStrata} strata, got ${strata}`;
    throw new LogError({ column: "stratum" }, problem, "Use a few broad groups");
  }
  const layout = (names: readonly string[], values: boolean): string =>
    `actions ${JSON.stringify(names)} ${values ? "with" : "without"} q`;
  const [earlier, later] = [layout(tally.actions, tally.hasValues), layout(actions, hasValues)];
  if (tally.profile && earlier !== later) {
    const problem = `earlier episodes had ${earlier}, but these have ${later}`;
    throw new LogError({}, problem, "Give every part of the log the same columns");
  }
  tally.actions = actions;
  tally.hasValues = hasValues;
  tally.profile = tally.profile ? mergeProfiles(tally.profile, profile) : profile;
}

function tableOf({ strata }: Tally, label: string): Table {
  const table = strata.get(label) ?? emptyTable();
  strata.set(label, table);
  return table;
}
