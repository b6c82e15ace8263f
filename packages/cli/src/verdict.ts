import type { Estimate, Evaluation } from "@lp/ope";

const number = (value: number | null): string =>
  value === null ? "undefined" : value.toPrecision(3);

export function describeEstimate({ value, lower, upper }: Estimate): string {
  return lower === null
    ? number(value)
    : `${number(value)}  (${number(lower)} to ${number(upper)})`;
}

/** A verdict for a person to read. */
export function describeEvaluation(evaluation: Evaluation): string {
  const {
    verdict,
    reasons,
    baseline,
    improvement,
    recommended,
    estimates,
    horizon,
    confidence,
    diagnostics,
  } = evaluation;
  const row = (label: string, estimate: Estimate): string =>
    `  ${label.padEnd(18)}${describeEstimate(estimate)}`;
  return [
    `Verdict: ${verdict}`,
    ...reasons.map((reason) => `  ${reason}`),
    "",
    `Return over ${horizon === 1 ? "1 step" : `up to ${horizon} steps`}, from ${diagnostics.learners} learners, with ${Number((100 * confidence).toPrecision(6))}% intervals`,
    row("logging policy", baseline),
    `${row("improvement", improvement)}  by ${recommended}`,
    ...Object.entries(estimates)
      .filter(([, { value }]) => value !== null)
      .map(([name, estimate]) => row(name, estimate)),
  ].join("\n");
}
