import * as Plot from "@observablehq/plot";
import { paragraph, section, table } from "../blocks.ts";
import { chart, intervalChart } from "../chart.ts";
import { centre, isKnown, percent, range, shorten } from "../format.ts";
import type { Content } from "../html.ts";
import { colors } from "../page.ts";
import type { LearnerGroup } from "./data.ts";

/** A group that keeps the old policy differs from it only by noise. */
const isHarmed = ({ improvement, keepsOldPolicy }: LearnerGroup): boolean =>
  !keepsOldPolicy && isKnown(improvement?.upper) && improvement.upper < 0;

/** Sentences that name the groups that are, or would have been, worse off. */
export function harmRemarks(groups: readonly LearnerGroup[]): string[] {
  const names = (chosen: LearnerGroup[]): string => chosen.map(({ name }) => name).join("; ");
  const spared = names(groups.filter((group) => group.keepsOldPolicy));
  const harmed = names(groups.filter(isHarmed));
  return [
    spared && `These learners were likely to be harmed, so they keep today’s policy: ${spared}.`,
    harmed && `These learners appear to be worse off with the new policy: ${harmed}.`,
  ].filter((sentence) => sentence !== "");
}

/** The offline paper's Figure 8 and Table 8. */
export function groupSection(groups: readonly LearnerGroup[]): Content {
  if (groups.length === 0) return undefined;
  return section(
    "Who gains, and who might not",
    paragraph(
      "Learners are grouped by what was known of them before the episode. The intervals are not corrected for the number of groups, so one of them may miss by chance.",
    ),
    groups[0].levels.length === 2
      ? heatmap(groups)
      : intervalChart(
          groups.flatMap(({ name, improvement }) =>
            improvement ? { label: name, ...improvement } : [],
          ),
          { title: "Improvement by group", xLabel: "Change in return per episode" },
        ),
    table(
      groups,
      {
        Group: ({ name }) => name,
        "Share of episodes": ({ share }) => percent(share),
        Improvement: ({ improvement }) => centre(improvement),
        Interval: ({ improvement }) => range(improvement),
        Reading: reading,
      },
      ["Reading"],
    ),
  );
}

function reading(group: LearnerGroup): string {
  if (group.keepsOldPolicy) return "Keeps today’s policy";
  if (!group.improvement) return "Too little evidence";
  if (isHarmed(group)) return "Worse off";
  return (group.improvement.lower ?? 0) > 0 ? "Better off" : "No clear change";
}

function heatmap(groups: readonly LearnerGroup[]): Content {
  const sizes = groups.map(({ improvement }) => Math.abs(improvement?.value ?? 0));
  if (groups.every(({ improvement }) => !improvement)) return undefined;
  const largest = Math.max(...sizes) || 1;
  const levels = (axis: number): string[] => [
    ...new Set(groups.map((group) => group.levels[axis])),
  ];
  const cell = {
    x: (group: LearnerGroup): string => group.levels[0],
    y: (group: LearnerGroup): string => group.levels[1],
  };
  const scale = { label: null, tickSize: 0, tickFormat: (level: string) => shorten(level, 20) };
  return chart(
    { title: "Improvement by group", note: "Blue is a gain and orange a loss; deeper is larger." },
    {
      height: 40 + 64 * levels(1).length,
      marginLeft: 150,
      marginTop: 8,
      marginBottom: 30,
      padding: 0.04,
      color: { type: "identity" },
      opacity: { type: "identity" },
      x: { ...scale, type: "band", domain: levels(0) },
      y: { ...scale, type: "band", domain: levels(1).reverse() },
      marks: [
        Plot.cell(groups, {
          ...cell,
          rx: 6,
          fill: ({ improvement }) =>
            !improvement
              ? colors.neutral
              : (improvement.value ?? 0) < 0
                ? colors.warning
                : colors.accent,
          fillOpacity: (_, index) => 0.06 + (0.42 * sizes[index]) / largest,
        }),
        Plot.text(groups, {
          ...cell,
          text: ({ improvement }) => improvement && centre(improvement),
          dy: -8,
          fontSize: 16,
          fontWeight: 600,
        }),
        Plot.text(groups, { ...cell, text: reading, dy: 11 }),
      ],
    },
  );
}
