import type { PathsReportData } from "@lp/report";
import type { Judged } from "./judge.ts";

/** A verdict on a path policy, with why it was reached and what it rests on. */
export type PathVerdict = Pick<PathsReportData, "verdict" | "reasons" | "assumptions">;

const adequateLearners = 50;
/** In standard deviations of the logged paths' gain. */
const worthwhile = 0.02;

const assumptions = [
  "The result is model-based: no learner has followed these paths.",
  "The judge is fitted to other learners than the policy, but has the same form: most is learned near the edge of ability and after the prerequisites, and two items differ only by their skills, type and difficulty.",
  "What a learner was given depended on their logged history alone, and they would do as many items under either policy.",
];

/** A fifth more than the bare number, as the share that is set aside varies by chance. */
function learnersNeeded(judgeShare: number): number {
  return 10 * Math.round((1.2 * adequateLearners) / judgeShare / 10);
}

/**
 * The verdict on a path policy. As it rests on a fitted model, it is never `deploy`.
 *
 * @param judgeShare The share of the log's learners that the judge was to have.
 */
export function pathVerdict(judged: Judged | undefined, judgeShare = 1): PathVerdict {
  const result = (verdict: PathVerdict["verdict"], ...reasons: string[]): PathVerdict => ({
    verdict,
    reasons,
    assumptions,
  });
  const trial =
    "Serve the policy to a random share of learners, and compare their results with the others'.";
  if (!judged || judged.learners < adequateLearners) {
    return result(
      "inconclusive",
      `${judged ? `Only ${judged.learners}` : "No"} learners could be set aside to judge the policy, and at least ${adequateLearners} are needed.`,
      judgeShare > 0
        ? `That takes a log of about ${learnersNeeded(judgeShare)} learners.`
        : "Set judgeShare above 0 to have it judged.",
    );
  }
  const { improvement, logged, learningRate, steps } = judged;
  if (learningRate.lower <= 0) {
    return result(
      "inconclusive",
      "The log does not show that practice raises mastery, so it cannot show which path raises it most.",
      "That takes learners who meet the same item after different amounts of practice: log more of them, and vary the order.",
    );
  }
  const figure = (value: number): string => value.toPrecision(2);
  const finding = `Over ${Math.round(steps)} items, the judge's model expects the policy to add ${figure(improvement.value)} (95% interval ${figure(improvement.lower)} to ${figure(improvement.upper)}) to the ${figure(logged.value)} of mastery that the logged paths gained.`;
  if (improvement.lower > 0) return result("trial", finding, trial);
  if (improvement.upper < worthwhile * judged.loggedDeviation) {
    return result("keep", finding, "That rules out a worthwhile gain.");
  }
  return result(
    "inconclusive",
    finding,
    "That interval allows both a gain and a loss. More learners would narrow it.",
  );
}
