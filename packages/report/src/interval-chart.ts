import * as Plot from "@observablehq/plot";
import { axis, type Caption, chart, rowAxis } from "./chart.ts";
import { centre, type Figure, isKnown, range, signed } from "./format.ts";
import type { Content } from "./html.ts";
import { colors } from "./page.ts";

/** One estimate of an {@link intervalChart}. */
export interface IntervalRow {
  label: string;
  value: Figure;
  lower: Figure;
  upper: Figure;
  color?: string;
}

/**
 * Estimates with their intervals, one to a row, against a line at zero. So that one wild estimate
 * does not flatten the rest, the axis reaches at most six times as far as the median row does.
 */
export function intervalChart(
  rows: readonly IntervalRow[],
  options: Caption & { xLabel: string },
): Content {
  const known = rows.flatMap(({ value, lower, upper, ...row }) =>
    isKnown(value)
      ? {
          ...row,
          value,
          lower: lower ?? value,
          upper: upper ?? value,
          text: `${centre({ value, lower, upper })}  (${range({ lower, upper })})`,
        }
      : [],
  );
  if (known.length === 0) return undefined;
  const reaches = known.map(({ lower, upper }) => Math.max(-lower, upper)).sort((a, b) => a - b);
  const limit = 6 * reaches[Math.floor(reaches.length / 2)] || Infinity;
  const low = Math.max(-limit, Math.min(0, ...known.map(({ lower }) => lower)));
  const high = Math.min(limit, Math.max(0, ...known.map(({ upper }) => upper)));
  const y = (_: unknown, index: number): number => index;
  const color = (row: { color?: string }): string => row.color ?? colors.accent;
  const beyond = (value: number): boolean => value < low || value > high;
  return chart(options, {
    ...rowAxis(known.map(({ label }) => label)),
    marginRight: 230,
    color: { type: "identity" },
    x: axis(options.xLabel, {
      domain: low < high ? [low, high] : [-1, 1],
      clamp: true,
      inset: 10,
      grid: true,
      ticks: 6,
      tickFormat: signed,
    }),
    marks: [
      Plot.ruleX([0]),
      Plot.ruleY(known, { y, x1: "lower", x2: "upper", stroke: color, strokeWidth: 2.5 }),
      Plot.dot(known, { y, x: (row) => (beyond(row.value) ? null : row.value), fill: color, r: 5 }),
      Plot.text(known, {
        y,
        text: (row) => `${row.text}${beyond(row.lower) || beyond(row.upper) ? " ⋯" : ""}`,
        frameAnchor: "right",
        textAnchor: "start",
        dx: 12,
      }),
    ],
  });
}
