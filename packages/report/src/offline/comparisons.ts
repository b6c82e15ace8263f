import { details, paragraph, section, table } from "../blocks.ts";
import { centre, count, decimal, percent, range, signed } from "../format.ts";
import type { Content } from "../html.ts";
import { intervalChart } from "../interval-chart.ts";
import { lineChart } from "../line-chart.ts";
import { colors } from "../page.ts";
import type { Comparison } from "./data.ts";

const sections = {
  baseline: {
    title: "Against other ways of choosing",
    text: "Each policy is judged on the same learners, with the same propensities, horizon and resamples.",
  },
  ablation: {
    title: "What each safeguard contributes",
    text: "The new policy, with one or both of its safeguards taken away.",
  },
};

/** The offline paper's Tables 6, 7 and 9, and Figures 6 and 9. */
export function comparisonSection(
  comparisons: readonly Comparison[],
  kind: keyof typeof sections,
): Content {
  if (!comparisons.some((comparison) => comparison.kind === kind)) return undefined;
  const rows = (["learned", kind] as const).flatMap((wanted) =>
    comparisons.filter((comparison) => comparison.kind === wanted),
  );
  const colorOf = (row: Comparison): string =>
    !row.evaluation.adequate
      ? colors.warning
      : row.kind === "learned"
        ? colors.accent
        : colors.neutral;
  const curves = rows.map(({ name, evaluation }) => ({
    name,
    points: evaluation.byHorizon.map(({ horizon, adequate, improvement }) => ({
      x: horizon,
      y: adequate ? improvement.value : null,
    })),
  }));
  return section(
    sections[kind].title,
    paragraph(sections[kind].text),
    intervalChart(
      rows.map((row) => ({ label: row.name, color: colorOf(row), ...row.evaluation.improvement })),
      {
        title: "Improvement over today’s policy",
        xLabel: "Change in return per episode",
        legend: rows.some(({ evaluation }) => !evaluation.adequate)
          ? [{ label: "Too little evidence to believe", color: colors.warning }]
          : undefined,
      },
    ),
    kind === "baseline" &&
      curves[0].points.length > 1 &&
      lineChart(curves, {
        title: "Improvement by horizon",
        note: "Each line stops where its evidence runs out.",
        xLabel: "Decisions into the episode",
        y: { zero: true, tickFormat: signed },
      }),
    table(rows, {
      Policy: ({ name }) => name,
      Verdict: ({ evaluation }) => evaluation.verdict,
      "Effective learners": ({ evaluation: { recommended, diagnostics } }) =>
        count((recommended === "marginalDr" ? diagnostics.marginal : diagnostics)?.learnerEss),
      "Largest weight": ({ evaluation }) => decimal(evaluation.diagnostics.maxWeight),
      "Mean support": ({ safety }) => percent(safety.meanSupport),
      "Low support": ({ safety }) => percent(safety.lowSupportRate),
      "High uncertainty": ({ safety }) => percent(safety.highUncertaintyRate),
      Pruned: ({ safety }) => percent(safety.prunedRate),
    }),
    details(
      "Returns, as a table",
      table(rows, {
        Policy: ({ name }) => name,
        "Doubly robust": ({ evaluation }) => decimal(evaluation.estimates.dr.value),
        "Self-normalized IPS": ({ evaluation }) => decimal(evaluation.estimates.snips.value),
        Improvement: ({ evaluation }) => centre(evaluation.improvement),
        Interval: ({ evaluation }) => range(evaluation.improvement),
      }),
    ),
  );
}
