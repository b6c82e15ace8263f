import { standardError } from "../inference/interval.ts";
import { criticalValue, manyDegrees } from "../inference/student.ts";
import { allPassed, thresholds } from "./checks.ts";
import type { Grounds } from "./decide.ts";

const mendable = ["learners", "overlap"];

/**
 * The extra learners that would make the evidence adequate and, if the estimate is right, give an
 * 80% chance of a verdict. Null where the fault is not one that more of the same data mends.
 */
export function moreLearners(
  grounds: Grounds,
  worthwhileGain: number,
  confidence: number,
): number | null {
  const { recommended, checks, unsupportedMargin, evaluatedShare = 1 } = grounds;
  const { gain, evidence, improvement } = recommended;
  if (checks.some(({ name, passed }) => !passed && !mendable.includes(name))) return null;
  const better = gain.value >= worthwhileGain - gain.value;
  const distance = (better ? gain.value : worthwhileGain - gain.value) - unsupportedMargin;
  if (distance <= 0) return null;

  // An interval reaches further than its standard error says, where it allows for the unseen.
  const critical = criticalValue(confidence, manyDegrees);
  const end = (better ? improvement.lower : improvement.upper) ?? gain.value;
  const reach = allPassed(checks) ? Math.abs(end - gain.value) - unsupportedMargin : 0;
  const error = standardError(gain);
  const needed = Math.max(reach, critical * error) + criticalValue(0.6, manyDegrees) * error;
  const growth = Math.max(
    thresholds.learners / evidence.learners,
    thresholds.ess / evidence.ess,
    (needed / distance) ** 2 || 0,
    1.2,
  );
  const more = Math.ceil((evidence.learners * (growth - 1)) / evaluatedShare);
  if (!Number.isSafeInteger(more)) return null;
  const unit = 10 ** Math.max(0, String(more).length - 2);
  return Math.ceil(more / unit) * unit;
}
