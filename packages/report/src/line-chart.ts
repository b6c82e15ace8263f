import * as Plot from "@observablehq/plot";
import { axis, type Caption, chart, stepAxis } from "./chart.ts";
import { decimal, type Figure, isKnown } from "./format.ts";
import type { Content } from "./html.ts";
import { colors } from "./page.ts";

/** One line of a {@link lineChart}. */
export interface Series {
  name: string;
  /** A missing `y` leaves a gap. */
  points: readonly { x: number | Date; y: Figure }[];
}

/** What {@link lineChart} takes. */
export interface LineOptions extends Caption {
  xLabel: string;
  /** Dashed horizontal lines, such as alert thresholds. */
  rules?: readonly { value: number; label: string }[];
  /** Whether the vertical axis is logarithmic, which needs values above zero. */
  log?: boolean;
  y?: Plot.ScaleOptions;
}

const seriesColors = [
  colors.accent,
  colors.warning,
  colors.good,
  "#7839ee",
  colors.neutral,
  "#c11574",
];
const dashes = ["none", "6 3", "2 3"];
const mostPoints = 400;

/** Lines over steps or over time. With no points to draw, it gives nothing. */
export function lineChart(series: readonly Series[], options: LineOptions): Content {
  const drawn = series.filter(({ points }) => points.some(({ y }) => isKnown(y)));
  if (drawn.length === 0) return undefined;
  const { xLabel, rules = [], half } = options;
  const colorOf = (index: number): string => seriesColors[index % seriesColors.length];
  const lines = drawn.flatMap(({ points }, index) => {
    const stride = Math.ceil(points.length / mostPoints);
    const kept = points.filter((_, at) => (points.length - 1 - at) % stride === 0);
    const stroke = colorOf(index);
    const strokeDasharray = dashes[index % dashes.length];
    return [
      Plot.line(kept, { x: "x", y: "y", stroke, strokeWidth: 2, strokeDasharray }),
      kept.length <= 25 ? Plot.dot(kept, { x: "x", y: "y", fill: stroke, r: 2.5 }) : null,
    ];
  });
  const legend = drawn.map(({ name }, index) => ({ label: name, color: colorOf(index) }));
  const overTime = drawn[0].points[0].x instanceof Date;
  return chart(
    { legend: series.length > 1 ? legend : undefined, ...options },
    {
      x: overTime ? axis(xLabel, { type: "utc", ticks: half ? 4 : 8 }) : stepAxis(xLabel, half),
      y: {
        label: null,
        grid: true,
        nice: true,
        ticks: 5,
        tickFormat: decimal,
        ...(options.log && logAxis(drawn)),
        ...options.y,
      },
      marks: [
        Plot.ruleY(rules, { y: "value", stroke: colors.neutral, strokeDasharray: "4 4" }),
        Plot.text(rules, { y: "value", text: "label", frameAnchor: "right", dy: -8 }),
        lines,
      ],
    },
  );
}

/** Whole powers of ten, at most six of them. */
function logAxis(series: readonly Series[]): Plot.ScaleOptions {
  const powers = series.flatMap(({ points }) =>
    points.map(({ y }) => Math.log10(y ?? 0)).filter(isKnown),
  );
  const low = Math.floor(Math.min(...powers));
  const span = Math.max(1, Math.ceil(Math.max(...powers)) - low);
  const stride = Math.ceil(span / 5);
  const ticks = Array.from(
    { length: Math.floor(span / stride) + 1 },
    (_, index) => 10 ** (low + index * stride),
  );
  const tickFormat = (value: number): string =>
    value < 1e6 ? decimal(value) : value.toExponential(0);
  return {
    type: "log",
    nice: false,
    domain: [10 ** low, 10 ** Math.min(308, low + span)],
    ticks,
    tickFormat,
  };
}
