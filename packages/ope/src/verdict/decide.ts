import type { Settings } from "../options.ts";
import type { Assumption, Check, Evaluation } from "../result.ts";
import type { Candidate } from "./candidates.ts";
import { allPassed, percent, rounded, thresholds } from "./checks.ts";
import { moreLearners } from "./more-learners.ts";

export interface Grounds {
  recommended: Candidate;
  /** The best estimator that rests on propensities alone; often the recommended one. */
  weighted: Candidate;
  marginal?: Candidate;
  checks: Check[];
  returnDeviation: number;
  horizonCoverage: number;
  /** The part of the interval's reach, on each side, that more learners would not shorten. */
  unsupportedMargin: number;
  /** The strength Γ that the recommended interval allows for, if above 1. */
  confounding?: number;
  evaluatedShare?: number;
}

type Decision = Pick<
  Evaluation,
  "verdict" | "reasons" | "assumptions" | "adequate" | "worthwhileGain" | "moreLearnersNeeded"
>;

/** In return deviations. Rounding the propensities can make a gain this small out of none. */
const resolution = 0.002;

export function decide(grounds: Grounds, settings: Settings): Decision {
  const { recommended, checks, returnDeviation } = grounds;
  const { value, lower, upper } = recommended.improvement;
  const worthwhileGain = settings.worthwhile * returnDeviation;
  const assumptions = assumptionsOf(grounds, settings);
  const adequate = allPassed(checks);
  const reasons = checks.filter((check) => !check.passed).map((check) => check.message);
  const refusal = grounds.marginal?.checks.find((check) => !check.passed);
  if (!adequate && refusal && !reasons.includes(refusal.message)) {
    reasons.push(`Marginalized DR cannot stand in. ${refusal.message}`);
  }
  let verdict: Decision["verdict"] = "inconclusive";

  if (adequate && value !== null && lower !== null && upper !== null) {
    const range = `${percent(settings.confidence)} interval ${rounded(lower)} to ${rounded(upper)}`;
    const found = `the return per episode changes by ${rounded(value)} (${range})`;
    if (lower > 0 && upper > resolution * returnDeviation) {
      verdict = assumptions.length > 0 ? "trial" : "deploy";
      reasons.push(`The target policy is better: ${found}.`);
      if (verdict === "trial")
        reasons.push("That rests on an assumption, so try it on a share of learners first.");
    } else if (upper < worthwhileGain) {
      verdict = "keep";
      const worse = upper < -resolution * returnDeviation;
      const finding = worse
        ? "is worse"
        : `gains less than a worthwhile ${rounded(worthwhileGain)}`;
      reasons.push(`The target policy ${finding}: ${found}.`);
    } else {
      reasons.push(`The log allows both no gain and a worthwhile one: ${found}.`);
    }
  }
  if (grounds.confounding) {
    reasons.push(
      `The interval allows for hidden causes that change an action's odds by up to ${grounds.confounding} times; more learners do not narrow that part of it.`,
    );
  }
  const more =
    verdict === "inconclusive" && !(grounds.confounding && adequate)
      ? moreLearners(grounds, worthwhileGain, settings.confidence)
      : null;
  if (more !== null) reasons.push(`About ${more} more learners would probably settle it.`);
  reasons.push(...assumptions.map((assumption) => assumption.description));
  return { verdict, reasons, assumptions, adequate, worthwhileGain, moreLearnersNeeded: more };
}

function assumptionsOf(grounds: Grounds, { propensities }: Settings): Assumption[] {
  const { recommended, weighted, horizonCoverage } = grounds;
  const assumptions: Assumption[] = [];
  if (propensities === "estimated") {
    assumptions.push({
      name: "estimated-propensities",
      description:
        "The propensities are estimated, not logged. The result assumes that their model is right, and that the logging policy used nothing outside the state.",
    });
  }
  const provenWithout = allPassed(weighted.checks) && (weighted.improvement.lower ?? 0) > 0;
  if (recommended !== weighted && !(provenWithout && (recommended.improvement.lower ?? 0) > 0)) {
    assumptions.push({
      name: "sufficient-state",
      description:
        "The result assumes a sufficient state: that earlier decisions affect later rewards only through what the state records.",
    });
  }
  if (horizonCoverage < thresholds.horizonCoverage) {
    assumptions.push({
      name: "short-horizon",
      description: `The horizon covers only ${percent(horizonCoverage)} of the logged discounted steps. The result assumes that later steps do not reverse it.`,
    });
  }
  return assumptions;
}
