import type { Check, Evaluation } from "@lp/ope";
import { details, panels, paragraph, section, table } from "../blocks.ts";
import { count, decimal, range } from "../format.ts";
import { type Content, html } from "../html.ts";
import { lineChart, type Series } from "../line-chart.ts";
import { colors } from "../page.ts";
import { inPlainWords } from "./summary.ts";

const checkNames: Record<Check["name"], string> = {
  learners: "Enough learners",
  overlap: "Overlap with the log",
  "mean-weight": "Weights average 1",
  support: "Actions are supported",
  propensities: "Propensities fit the log",
  variation: "Returns vary",
  "open-choices": "Open choices",
};

export function checkSection({ diagnostics, recommended }: Evaluation): Content {
  const { checks, weightsByHorizon } = diagnostics;
  const curve = (
    name: string,
    key: "learnerEss" | "stepEss" | "maxWeight" | "maxRatio",
  ): Series => ({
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
