import type { Check, Estimates, Evaluation } from "@lp/ope";
import * as Plot from "@observablehq/plot";
import { details, panels, paragraph, section, table } from "../blocks.ts";
import { chart, intervalChart, lineChart, stepAxis } from "../chart.ts";
import { centre, count, decimal, isKnown, percent, range, signed } from "../format.ts";
import { type Content, html } from "../html.ts";
import { colors } from "../page.ts";
import { inPlainWords } from "./summary.ts";

const estimatorNames: Record<keyof Estimates, string> = {
  wdr: "Weighted doubly robust",
  marginalDr: "Marginalized doubly robust",
  dr: "Doubly robust",
  snips: "Self-normalized IPS",
  ips: "Importance sampling (IPS)",
  dm: "Value model alone",
  trajectoryDr: "Doubly robust, whole episodes",
  trajectorySnips: "Self-normalized, whole episodes",
  trajectoryIps: "IPS, whole episodes",
};

const checkNames: Record<Check["name"], string> = {
  learners: "Enough learners",
  overlap: "Overlap with the log",
  "mean-weight": "Weights average 1",
  support: "Actions are supported",
  propensities: "Propensities fit the log",
  variation: "Returns vary",
  "open-choices": "Open choices",
};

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
  return section(
    "How the change builds up over an episode",
    chart(
      {
        title: "Improvement by horizon",
        note: `Above zero, the new policy is ahead. The band is the ${percent(confidence)} interval.${
          isApart
            ? " The bar at the right is the verdict’s own estimate, which assumes more than the curve does."
            : ""
        }`,
        legend: isThin
          ? [
              { label: "Enough evidence", color: colors.accent },
              {
                label: "Too little evidence (the band may run off the chart)",
                color: colors.neutral,
              },
            ]
          : undefined,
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

export function estimatorSection(evaluation: Evaluation): Content {
  const { estimates, improvements, recommended, adequate } = evaluation;
  const rows = (Object.keys(estimatorNames) as (keyof Estimates)[]).flatMap((key) => {
    const improvement = key === recommended ? evaluation.improvement : improvements[key];
    const isRepeat = evaluation.horizon === 1 && key.startsWith("trajectory");
    if (!improvement || isRepeat) return [];
    const color = key === recommended ? colors.accent : colors.neutral;
    return { label: estimatorNames[key], key, color, ...improvement };
  });
  return section(
    "Do the estimators agree?",
    paragraph(
      "Each row estimates the same change in a different way. Wide intervals are expected of some; rows that clearly contradict each other are a warning. The value model’s interval leaves out that model’s own error.",
      !adequate &&
        html` <strong>The evidence is not adequate, so any of these may mislead.</strong>`,
    ),
    intervalChart(rows, {
      title: "Improvement by estimator",
      xLabel: "Change in return per episode",
      legend: [
        { label: "Used for the verdict", color: colors.accent },
        { label: "For comparison", color: colors.neutral },
      ],
    }),
    details(
      "As a table",
      table(rows, {
        Estimator: (row) => `${row.label} (${row.key})`,
        "New policy’s return": (row) => decimal(estimates[row.key]?.value),
        Improvement: (row) => centre(row),
        Interval: range,
      }),
      paragraph(`The improvement’s z-score is ${decimal(evaluation.zScore)}.`),
    ),
  );
}

export function checkSection({ diagnostics, recommended }: Evaluation): Content {
  const { checks, weightsByHorizon } = diagnostics;
  const curve = (
    name: string,
    key: "learnerEss" | "stepEss" | "maxWeight" | "maxRatio",
  ): Parameters<typeof lineChart>[0][number] => ({
    name,
    points: weightsByHorizon.map((row) => ({ x: row.horizon, y: row[key] || null })),
  });
  const shared = {
    xLabel: "Horizon",
    half: true,
    log: true,
  } as const;
  return section(
    "Is the evidence adequate?",
    table(
      checks,
      {
        Check: ({ name }) => checkNames[name],
        Result: ({ passed }) =>
          html`<strong style="white-space:nowrap;color:${passed ? colors.good : colors.warning}">${passed ? "✓ Passed" : "✗ Failed"}</strong>`,
        Finding: ({ message }) => inPlainWords(message),
      },
      ["Result", "Finding"],
    ),
    recommended === "marginalDr" &&
      paragraph(
        "These checks are on the verdict’s own weights, which compare how often each situation arises. The other estimators multiply a ratio for every step, as below, and so run out of evidence sooner.",
      ),
    weightsByHorizon.length > 1 &&
      panels(
        lineChart(
          [curve("Learners, all steps", "learnerEss"), curve("Episodes, one step", "stepEss")],
          {
            ...shared,
            title: "Effective sample size",
            note: "How much of the log speaks for the new policy.",
          },
        ),
        lineChart([curve("All steps", "maxWeight"), curve("One step", "maxRatio")], {
          ...shared,
          title: "Largest weight",
          note: "How much a single episode can count.",
        }),
      ),
    details(
      "Importance weights, unclipped",
      table(weightsByHorizon, {
        Horizon: (row) => row.horizon,
        "Effective episodes": (row) => count(row.ess),
        "Effective learners": (row) => count(row.learnerEss),
        "Mean weight": (row) => decimal(row.meanWeight),
        "Largest weight": (row) => decimal(row.maxWeight),
        "Largest one-step ratio": (row) => decimal(row.maxRatio),
      }),
    ),
  );
}

export function sensitivitySection({ sensitivity, adequate }: Evaluation): Content {
  if (!sensitivity || !adequate) return undefined;
  const { erasedAt, confounder, bounds } = sensitivity;
  return section(
    "What if the log leaves something out?",
    paragraph(
      "Something that was not logged may have swayed both today’s choices and their results. ",
      erasedAt !== null &&
        `The gain is still shown unless that changed the odds of an action by a factor of ${decimal(erasedAt)} or more. `,
      confounder === "momentary" && "These bounds cover only causes that last for one decision.",
    ),
    table(bounds, {
      "If it changed the odds by up to": ({ strength }) => `× ${decimal(strength)}`,
      "The improvement lies within": range,
    }),
  );
}
