import type { Estimate, Evaluation, Verdict } from "@lp/ope";
import { figure } from "./terminal.ts";

const number = (value: number | null): string =>
  value === null ? "undefined" : value.toPrecision(3);

export function describeEstimate({ value, lower, upper }: Estimate): string {
  return lower === null
    ? number(value)
    : `${number(value)}  (${number(lower)} to ${number(upper)})`;
}

const meanings: Record<Verdict, string> = {
  deploy: "switch to the new policy",
  trial: "try the new policy on a share of learners",
  keep: "keep today's policy",
  inconclusive: "this log cannot tell which policy is better",
};

/** A verdict for a person to read. */
export function describeEvaluation(evaluation: Evaluation): string {
  const { verdict, reasons } = evaluation;
  return [
    `Verdict: ${verdict} (${meanings[verdict]})`,
    ...reasons.map((reason) => `  ${reason}`),
    "",
    ...describeFigures(evaluation),
  ].join("\n");
}

function describeFigures(evaluation: Evaluation): string[] {
  const { baseline, improvement, recommended, estimates, horizon, confidence } = evaluation;
  const { learners } = evaluation.diagnostics;
  const row = (label: string, estimate: Estimate): string =>
    `  ${label.padEnd(18)}${describeEstimate(estimate)}`;
  const steps = horizon === 1 ? "1 step" : `up to ${horizon} steps`;
  const sample = learners === 1 ? "1 learner" : `${figure(learners)} learners`;
  const level = Number((100 * confidence).toPrecision(6));
  const remarks: Record<string, string> = { dm: "  takes the value model to be right" };
  return [
    `Return (an episode's discounted reward) over ${steps}, from ${sample}, with ${level}% intervals`,
    ...(evaluation.adequate ? [] : ["The evidence is too weak for these estimates to be trusted."]),
    row("logging policy", baseline),
    `${row("improvement", improvement)}  by ${recommended}`,
    "",
    "The new policy's own return, by each estimator",
    ...Object.entries(estimates)
      .filter(([, { value }]) => value !== null)
      .map(([name, estimate]) => row(name, estimate) + (remarks[name] ?? "")),
  ];
}
