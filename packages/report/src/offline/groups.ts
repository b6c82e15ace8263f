import type { Evaluation } from "@lp/ope";
import * as Plot from "@observablehq/plot";
import { details, paragraph, section, table } from "../blocks.ts";
import { chart } from "../chart.ts";
import { centre, count, isKnown, percent, range, shorten } from "../format.ts";
import type { Content } from "../html.ts";
import { intervalChart } from "../interval-chart.ts";
import { colors } from "../page.ts";
import type { LearnerGroup } from "./data.ts";

const mostDrawn = 16;
const mostNamed = 5;

/** An evaluation's strata, as groups. */
export function groupsOf({ byStratum, diagnostics }: Evaluation): LearnerGroup[] {
  return byStratum.map(({ stratum, episodes, improvement, adequate }) => ({
    name: stratum,
    levels: [stratum],
    share: episodes / diagnostics.episodes,
    improvement: adequate ? improvement : undefined,
    keepsOldPolicy: false,
  }));
}

/** A group that keeps the old policy differs from it only by noise. */
const isHarmed = ({ improvement, keepsOldPolicy }: LearnerGroup): boolean =>
  !keepsOldPolicy && isKnown(improvement?.upper) && improvement.upper < 0;

/** Sentences that name the groups that are, or would have been, worse off. */
export function harmRemarks(groups: readonly LearnerGroup[]): string[] {
  function names(chosen: LearnerGroup[]): string {
    const named = chosen.slice(0, mostNamed).map(({ name }) => name);
    if (chosen.length > mostNamed)
      named.push(`and ${count(chosen.length - mostNamed)} more groups`);
    return named.join("; ");
  }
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
  const listing = table(
    groups,
    {
      Group: ({ name }) => name,
      "Share of episodes": ({ share }) => percent(share),
      Improvement: ({ improvement }) => centre(improvement),
      Interval: ({ improvement }) => range(improvement),
      Reading: reading,
    },
    ["Reading"],
  );
  const isFew = groups.length <= mostDrawn;
  return section(
    "Who gains, and who might not",
    paragraph(
      "Learners are grouped by what was known of them before the episode. The intervals are not corrected for the number of groups, so the more groups there are, the more will miss by chance.",
    ),
    isFew && groups[0].levels.length === 2 ? heatmap(groups) : groupChart(groups),
    isFew ? listing : details("Every group, as a table", listing),
  );
}

/** Of many groups, it draws those whose best case is lowest, since harm is what must be seen. */
function groupChart(groups: readonly LearnerGroup[]): Content {
  const rows = groups.flatMap(({ name, improvement }) =>
    improvement ? { label: name, ...improvement } : [],
  );
  const options = { title: "Improvement by group", xLabel: "Change in return per episode" };
  if (rows.length <= mostDrawn) return intervalChart(rows, options);
  const upperOf = ({ upper }: (typeof rows)[number]): number => upper ?? Number.MAX_VALUE;
  return intervalChart(rows.sort((a, b) => upperOf(a) - upperOf(b)).slice(0, mostDrawn), {
    ...options,
    note: `These are the ${mostDrawn} of ${count(groups.length)} groups whose intervals end lowest.`,
  });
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
        Plot.text(
          groups.filter(({ improvement }) => improvement),
          { ...cell, text: reading, dy: 11 },
        ),
        Plot.text(
          groups.filter(({ improvement }) => !improvement),
          { ...cell, text: reading },
        ),
      ],
    },
  );
}
