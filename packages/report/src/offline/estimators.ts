import type { Estimates, Evaluation } from "@lp/ope";
import { details, paragraph, section, table } from "../blocks.ts";
import { centre, decimal, range } from "../format.ts";
import { type Content, html } from "../html.ts";
import { intervalChart } from "../interval-chart.ts";
import { colors } from "../page.ts";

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

const roles = {
  verdict: { label: "Used for the verdict", color: colors.accent },
  other: { label: "For comparison", color: colors.neutral },
  spent: { label: "Too little evidence to believe", color: "#b4bcc9" },
};

/** Every estimator's view of the improvement, the verdict's own first. */
export function estimatorSection(evaluation: Evaluation): Content {
  const { estimates, improvements, recommended, adequate } = evaluation;
  // Where only the verdict's weights hold out, the others' intervals are confident and wrong.
  const isSpent = (key: keyof Estimates): boolean =>
    adequate &&
    key !== recommended &&
    key !== "dm" &&
    key !== "marginalDr" &&
    evaluation.byHorizon.at(-1)?.adequate === false;
  const keys = new Set([recommended, ...(Object.keys(estimatorNames) as (keyof Estimates)[])]);
  const rows = [...keys].flatMap((key) => {
    const improvement = key === recommended ? evaluation.improvement : improvements[key];
    const isRepeat = evaluation.horizon === 1 && key.startsWith("trajectory");
    if (!improvement || isRepeat) return [];
    const other = isSpent(key) ? "spent" : "other";
    const { color } = roles[key === recommended ? "verdict" : other];
    return { label: estimatorNames[key], key, color, ...improvement };
  });
  return section(
    "Do the estimators agree?",
    paragraph(
      "Each row estimates the same change in a different way. Wide intervals are expected of some; rows with enough evidence that clearly contradict each other are a warning. The value model’s interval leaves out that model’s own error.",
      !adequate &&
        html` <strong>The evidence is not adequate, so any of these may mislead.</strong>`,
    ),
    intervalChart(rows, {
      title: "Improvement by estimator",
      xLabel: "Change in return per episode",
      legend: Object.values(roles).filter(({ color }) => rows.some((row) => row.color === color)),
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
