import * as Plot from "@observablehq/plot";
import { list, panels, paragraph, section, tiles } from "../blocks.ts";
import { axis, chart } from "../chart.ts";
import { centre, count, counted, decimal, percent, range } from "../format.ts";
import { type Content, html } from "../html.ts";
import { lineChart } from "../line-chart.ts";
import { colors, page } from "../page.ts";
import { unknownFigure, verdictBanner } from "../verdict.ts";
import type { PathJudgement, PathsReportData } from "./data.ts";
import { planSection } from "./plan.ts";

const policyCurves = [
  ["meanReward", "Reward per step", "What the policy earns against the learner model."],
  ["entropy", "Entropy", "How widely it still explores."],
  ["kl", "KL divergence", "How far each update moves it."],
  ["clipFraction", "Clip fraction", "The share of steps whose update was held back."],
  ["explainedVariance", "Explained variance", "How well the critic predicts returns."],
] as const;

/** The report on a path policy, as one HTML document. */
export function renderPathsReport(report: PathsReportData): string {
  const { verdict, reasons, assumptions, notices, log, judgement, graph } = report;
  const facts = [
    counted(log.learners, "learner"),
    counted(log.events, "event"),
    counted(log.items, "item"),
    counted(log.skills, "skill"),
    counted(graph.prerequisites.length, "prerequisite link"),
  ];
  return page({
    title: "Do the new learning paths teach more?",
    subtitle: facts.join(" · "),
    body: [
      verdictBanner(verdict, list(reasons)),
      judgement && judgementTiles(judgement, verdict),
      html`<p class="muted">These figures are model-based: a model of learners, fitted apart from the one that trained the policy, says what each path would teach. Only a randomized trial can confirm them.</p>`,
      report.examples.map(({ title, plan }) => planSection(title, plan, graph)),
      modelSection(report),
      trainingSection(report),
      assumptions.length + notices.length > 0 &&
        section("What was assumed", list([...assumptions, ...notices])),
    ],
  });
}

function judgementTiles(judgement: PathJudgement, verdict: PathsReportData["verdict"]): Content {
  const { logged, policy, improvement, success } = judgement;
  // An interval that excludes zero and settles nothing rests on evidence that is not adequate.
  const isUnsound = verdict === "inconclusive" && improvement.lower * improvement.upper > 0;
  const unlessUnsound = isUnsound ? unknownFigure : {};
  return tiles([
    {
      label: "Mastery gained today",
      value: decimal(logged.value),
      note: `at a mean score of ${percent(success.logged)}`,
    },
    {
      label: "With the new paths",
      value: decimal(policy.value),
      note: `at a mean score of ${percent(success.policy)}`,
      ...unlessUnsound,
    },
    {
      label: "Change",
      value: centre(improvement),
      note: `${range(improvement)} (95%)`,
      ...unlessUnsound,
    },
    {
      label: "Learners judged",
      value: count(judgement.learners),
      note: `${decimal(judgement.steps)} items each`,
    },
  ]);
}

function modelSection({ tracing, judgement, curves }: PathsReportData): Content {
  if (!tracing) return undefined;
  const bins = tracing.calibration.filter(({ answers }) => answers > 0);
  const share = { domain: [0, 1], ticks: 5, grid: true, tickFormat: percent };
  const learning = judgement && {
    label: "Learning from an ideal item",
    value: centre(judgement.learningRate),
    note: `logits (${range(judgement.learningRate)})`,
  };
  return section(
    "How well are learners understood?",
    paragraph(
      `Each of ${counted(tracing.answers, "held-out answer")} was predicted from that learner’s earlier ones.`,
    ),
    tiles([
      { label: "AUC", value: decimal(tracing.auc), note: "0.5 is guessing, 1 is perfect" },
      { label: "Log loss", value: decimal(tracing.logLoss), note: "lower is better" },
      { label: "Calibration error", value: percent(tracing.calibrationError) },
      ...(learning ? [learning] : []),
    ]),
    panels(
      chart(
        { title: "Calibration", note: "On the diagonal, predictions come true.", half: true },
        {
          x: axis("Predicted", share),
          y: axis("Observed", share),
          r: { range: [0, 8] },
          marks: [
            Plot.line(
              [
                [0, 0],
                [1, 1],
              ],
              { stroke: colors.neutral, strokeDasharray: "4 4" },
            ),
            Plot.dot(bins, { x: "predicted", y: "observed", r: "answers", fill: colors.accent }),
          ],
        },
      ),
      lineChart(
        [
          {
            name: "Log loss",
            points: curves.encoder.map(({ step, logLoss }) => ({ x: step, y: logLoss })),
          },
        ],
        {
          title: "Log loss in training",
          note: "On the validation learners.",
          xLabel: "Gradient steps",
          half: true,
        },
      ),
    ),
  );
}

function trainingSection({ curves, cloning }: PathsReportData): Content {
  return section(
    "How the policy was trained",
    paragraph(
      `It first imitated ${count(cloning.cloned)} of ${counted(cloning.events, "logged event")}, and then practised on a model of the learners.`,
    ),
    panels(
      policyCurves.map(([key, title, note]) =>
        lineChart(
          [{ name: title, points: curves.policy.map((row) => ({ x: row.steps, y: row[key] })) }],
          {
            title,
            note,
            xLabel: "Practice steps",
            half: true,
          },
        ),
      ),
    ),
  );
}
