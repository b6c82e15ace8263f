import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { centre, decimal, type Figure, isKnown, range, shorten, signed } from "./format.ts";
import { type Content, Html, html } from "./html.ts";
import { colors } from "./page.ts";

export interface Caption {
  title: string;
  /** How to read the chart. */
  note?: string;
  legend?: readonly { label: string; color: string }[];
  /** Half the page's width, for `panels`. */
  half?: boolean;
}

export const fullWidth = 880;
const halfWidth = 428;

/** Draws an Observable Plot as inline SVG, under its caption. */
export function chart({ title, note, legend, half }: Caption, options: Plot.PlotOptions): Html {
  const svg = Plot.plot({
    document: parseHTML("<html></html>").document as unknown as Document,
    className: "plot",
    width: half ? halfWidth : fullWidth,
    height: half ? 220 : 280,
    marginLeft: 56,
    marginBottom: 42,
    style: { fontSize: "12px" },
    ...options,
  });
  svg.setAttribute("role", "img");
  const keys = legend?.map(
    ({ label, color }) => html`<span><i style="background:${color}"></i>${label}</span>`,
  );
  // The label goes through `html`, since linkedom does not escape ampersands in attributes.
  const labelled = html`<svg aria-label="${title}"${new Html(svg.outerHTML.slice("<svg".length))}`;
  return html`<figure${!half && html` class="wide"`}><figcaption><strong>${title}</strong>${note}</figcaption>${
    keys && html`<div class="legend">${keys}</div>`
  }<div class="scroll" tabindex="0">${labelled}</div></figure>\n`;
}

/** A numeric axis with its title under its middle. */
export function axis(label: string, options: Plot.ScaleOptions = {}): Plot.ScaleOptions {
  return { label, labelAnchor: "center", labelArrow: "none", ...options };
}

/** A horizontal axis of whole numbers, such as steps. */
export function stepAxis(label: string, half = false): Plot.ScaleOptions {
  const tickFormat = (step: number): string =>
    Number.isInteger(step) ? step.toLocaleString("en-US") : "";
  return axis(label, { ticks: half ? 4 : 10, tickFormat, tickSize: 0, tickPadding: 8, inset: 6 });
}

export interface Series {
  name: string;
  /** A missing `y` leaves a gap. */
  points: readonly { x: number | Date; y: Figure }[];
}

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

export interface IntervalRow {
  label: string;
  value: Figure;
  lower: Figure;
  upper: Figure;
  color?: string;
}

/** A vertical axis with one row for each label, in order. Labels may repeat. */
export function rowAxis(labels: readonly string[], half = false): Plot.PlotOptions {
  const short = labels.map((label) => shorten(label, half ? 20 : 36));
  return {
    height: 54 + 28 * labels.length,
    marginTop: 8,
    marginLeft: 20 + 7.2 * Math.max(4, ...short.map((label) => label.length)),
    y: {
      type: "band",
      label: null,
      domain: [...labels.keys()],
      tickSize: 0,
      tickFormat: (index: number) => short[index],
    },
  };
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
