import { panels, paragraph, section } from "../blocks.ts";
import { counted, percent } from "../format.ts";
import type { Content } from "../html.ts";
import { intervalChart } from "../interval-chart.ts";
import { lineChart } from "../line-chart.ts";
import { colors } from "../page.ts";
import type { OfflineReport } from "./data.ts";

const curves = [
  ["bellmanError", "Bellman error", "How far the values are from agreeing with the rewards."],
  ["penalty", "Conservative penalty", "How far unlogged actions are valued above logged ones."],
  ["value", "Mean value", "The model’s own, cautious view: not an evaluation."],
] as const;

/** The offline paper's Figure 4, and the choice of boldness. */
export function trainingSection({ training, selection, policy, log }: OfflineReport): Content {
  const { train, validation, test } = log.learners;
  const trials = selection.map(({ boldness, improvement, adequate }) => {
    const isChosen = boldness === policy.boldness;
    return {
      label: `Boldness ${percent(boldness)}${isChosen ? " (chosen)" : ""}`,
      color: !adequate ? colors.warning : isChosen ? colors.accent : colors.neutral,
      ...improvement,
    };
  });
  return section(
    "How it was trained",
    paragraph(
      `The policy learned from ${counted(train, "training learner")} and was tuned on ${counted(validation, "validation learner")}. The verdict comes from ${counted(test, "test learner")}.`,
    ),
    intervalChart(trials, {
      title: "How bold to be",
      note: "On the validation learners. A bolder policy can gain more, but is harder to check.",
      xLabel: "Change in return per episode",
      legend: selection.some(({ adequate }) => !adequate)
        ? [{ label: "Too little evidence to believe", color: colors.warning }]
        : undefined,
    }),
    panels(
      curves.map(([key, title, note]) =>
        lineChart(
          [{ name: title, points: training.map((row) => ({ x: row.step, y: row[key] })) }],
          {
            title,
            note,
            xLabel: "Gradient steps",
            half: true,
          },
        ),
      ),
    ),
  );
}
