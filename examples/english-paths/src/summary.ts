import { mean, sum } from "@lp/core";
import tQuantile from "@stdlib/stats-base-dists-t-quantile";
import type { Name, Result } from "./experiment.ts";
import type { OnlineRound } from "./online.ts";

/** The mean over seeds and, given two or more, the half-width of its 95% t interval. */
export function interval(values: readonly number[], digits: number, scale = 1): string {
  const centre = mean(values);
  const text = (value: number): string => (scale * value).toFixed(digits);
  if (values.length < 2) return text(centre);
  const variance = sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
  return `${text(centre)} ± ${text(tQuantile(0.975, values.length - 1) * Math.sqrt(variance / values.length))}`;
}

/** The first round, from 1, that ends ten whose mean reward is within 2% of that of the last tenth. */
export function settlingRound(curve: readonly number[]): number {
  const final = mean(curve.slice(-Math.ceil(curve.length / 10)));
  const near = (_: number, round: number): boolean =>
    mean(curve.slice(Math.max(0, round - 9), round + 1)) >= final - 0.02 * Math.abs(final);
  return curve.findIndex(near) + 1 || curve.length;
}

type Columns<Row> = Record<string, (rows: Row[]) => string>;

function column<Row>(
  value: (row: Row) => number,
  digits: number,
  scale = 1,
): (rows: Row[]) => string {
  return (rows) => interval(rows.map(value), digits, scale);
}

/** A Markdown table with one line for each group of rows that is not empty. */
function table<Row>(title: string, groups: [string, Row[]][], columns: Columns<Row>): string {
  const head = [title, ...Object.keys(columns)];
  const body = groups
    .filter(([, rows]) => rows.length > 0)
    .map(([name, rows]) => [name, ...Object.values(columns).map((cell) => cell(rows))]);
  const widths = head.map((_, at) => Math.max(...[head, ...body].map((cells) => cells[at].length)));
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`)
    .join("\n");
}

/** Every table of the experiment. Differences are paired by seed. */
export function summarize(results: readonly Result[], names: readonly Name[]): string {
  const byName = <Row>(pick: (result: Result) => Row | undefined): [string, Row[]][] =>
    names.map((name) => {
      const rows = results.filter((one) => one.name === name).map(pick);
      return [name, rows.filter((row) => row !== undefined)];
    });
  const gainOf = (name: Name, seed: number): number =>
    results.find((one) => one.name === name && one.seed === seed)?.paths.masteryGain ?? Number.NaN;

  const paths = table<Result>(
    "Method",
    byName((result) => result),
    {
      Seeds: (rows) => `${rows.length}`,
      "Mastery gain": column(({ paths }) => paths.masteryGain, 2),
      "PPO's lead": column(({ paths, seed }) => gainOf("PPO", seed) - paths.masteryGain, 3),
      "Over DQN, %": column(
        ({ paths, seed }) => paths.masteryGain / gainOf("DQN", seed) - 1,
        1,
        100,
      ),
      "Completion, %": column(({ paths }) => paths.completionRate, 1, 100),
      "Average reward": column(({ paths }) => paths.averageReward, 3),
    },
  );

  const rankings = (["logged", "truth"] as const).map((source) =>
    table(
      source === "logged" ? "Against the log" : "Against the truth",
      byName((result) => result.ranking),
      {
        "Accuracy, catalog, %": column((row) => row[`${source}Catalog`].accuracy, 1, 100),
        "NDCG@10, catalog": column((row) => row[`${source}Catalog`].ndcg, 3),
        "Accuracy, candidates, %": column((row) => row[`${source}Candidates`].accuracy, 1, 100),
        "NDCG@10, candidates": column((row) => row[`${source}Candidates`].ndcg, 3),
      },
    ),
  );

  const tenth = (index: number): ((rows: number[][]) => string) =>
    column((curve) => {
      const size = curve.length / 10;
      return mean(curve.slice(Math.floor(index * size), Math.ceil((index + 1) * size)));
    }, 2);
  const convergence = table(
    "Reward in training",
    byName((result) => result.curve),
    {
      "First tenth": tenth(0),
      "Third tenth": tenth(2),
      "Last tenth": tenth(9),
      "Settles by round": column(settlingRound, 0),
    },
  );

  const phases = results.flatMap(({ online, paths }) =>
    online ? [{ ...online, before: paths }] : [],
  );
  const round = (at: number): OnlineRound[] =>
    phases.map(({ rounds }) => rounds.at(at) as OnlineRound);
  const online = table(
    "Online phase",
    [
      ["First batch", round(0)],
      ["Last batch", round(-1)],
    ],
    {
      "Path adjustment, %": column((row) => row.adjustmentRate, 1, 100),
      "Repeat exposure, %": column((row) => row.repeatExposure, 1, 100),
      "Completion, %": column((row) => row.completionRate, 1, 100),
      "Average reward": column((row) => row.averageReward, 3),
      "Delay, ms": column((row) => row.delay, 2),
    },
  );
  const change = interval(
    phases.map(({ before, after }) => after.masteryGain - before.masteryGain),
    3,
  );
  return [
    paths,
    ...rankings,
    convergence,
    online,
    `The online phase changed PPO's mastery gain by ${change}.`,
  ].join("\n\n");
}
