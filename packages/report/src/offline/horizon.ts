import type { Evaluation } from "@lp/ope";
import * as Plot from "@observablehq/plot";
import { details, section, table } from "../blocks.ts";
import { chart, stepAxis } from "../chart.ts";
import { centre, isKnown, percent, range, signed } from "../format.ts";
import type { Content } from "../html.ts";
import { colors } from "../page.ts";

/** The offline paper's Figure 6. */
export function horizonSection(evaluation: Evaluation): Content {
  const { byHorizon, confidence, recommended, horizon } = evaluation;
  if (byHorizon.length < 2) return undefined;
  const points = byHorizon.map(({ improvement, ...row }) => ({ ...row, ...improvement }));
  const trusted = points.filter(({ adequate }) => adequate);
  const isApart = recommended === "marginalDr" && evaluation.adequate;
  const headline = isApart ? [{ horizon, ...evaluation.improvement }] : [];
  // Past the evidence, intervals explode; they are clipped so that the rest stays readable.
  const framed = [...(trusted.length > 0 ? trusted : points), ...headline];
  const extent = [0, ...framed.flatMap(({ lower, value, upper }) => [lower, value, upper])];
  const [low, high] = [Math.min, Math.max].map((pick) => pick(...extent.filter(isKnown)));
  const margin = (trusted.length < points.length ? 0.4 : 0.05) * (high - low) || 1;
  const layer = (color: string, shown: (adequate: boolean) => boolean): Plot.Markish => {
    const rows = points.map((point) =>
      shown(point.adequate) ? point : { horizon: point.horizon },
    );
    const at = { x: "horizon", clip: true };
    return [
      Plot.areaY(rows, { ...at, y1: "lower", y2: "upper", fill: color, fillOpacity: 0.14 }),
      Plot.line(rows, { ...at, y: "value", stroke: color, strokeWidth: 2 }),
      Plot.dot(rows, { ...at, y: "value", fill: color, r: 3 }),
    ];
  };
  const isThin = trusted.length < points.length;
  const legend = [
    { label: "Enough evidence", color: colors.accent, isShown: trusted.length > 0 },
    {
      label: "Too little evidence (may run off the chart)",
      color: colors.neutral,
      isShown: isThin,
    },
    { label: "The verdict’s estimate, which assumes more", color: colors.good, isShown: isApart },
  ];
  return section(
    "How the change builds up over an episode",
    chart(
      {
        title: "Improvement by horizon",
        note: `Above zero, the new policy is ahead. The band is the ${percent(confidence)} interval.`,
        legend: isThin || isApart ? legend.filter(({ isShown }) => isShown) : undefined,
      },
      {
        x: stepAxis("Decisions into the episode"),
        y: {
          label: null,
          grid: true,
          ticks: 6,
          tickFormat: signed,
          domain: [low - (low < 0 ? margin : margin / 4), high + margin],
        },
        marks: [
          isThin ? layer(colors.neutral, () => true) : null,
          layer(colors.accent, (adequate) => adequate),
          Plot.ruleY([0]),
          Plot.ruleX(headline, {
            x: "horizon",
            y1: "lower",
            y2: "upper",
            stroke: colors.good,
            strokeWidth: 3,
          }),
          Plot.dot(headline, { x: "horizon", y: "value", fill: colors.good, r: 5 }),
        ],
      },
    ),
    details(
      "As a table",
      table(points, {
        Horizon: (row) => row.horizon,
        Improvement: (row) => centre(row),
        Interval: range,
        "Enough evidence": (row) => (row.adequate ? "yes" : "no"),
      }),
    ),
  );
}
