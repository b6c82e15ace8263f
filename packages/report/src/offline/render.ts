import type { Evaluation } from "@lp/ope";
import { list, section } from "../blocks.ts";
import { counted } from "../format.ts";
import { page } from "../page.ts";
import { comparisonSection } from "./comparisons.ts";
import type { OfflineReport } from "./data.ts";
import { estimatorSection } from "./estimators.ts";
import { checkSection, sensitivitySection } from "./evidence.ts";
import { groupSection, groupsOf, harmRemarks } from "./groups.ts";
import { horizonSection } from "./horizon.ts";
import { actionSection, safetySection } from "./policy.ts";
import { summary } from "./summary.ts";
import { trainingSection } from "./training.ts";

const title = "Is the new policy better?";

/** The report on a trained policy, as one HTML document. */
export function renderOfflineReport(report: OfflineReport): string {
  const { log, policy, groups, comparisons, notices } = report;
  const facts = [
    log.file?.replace(/^.*[/\\](?=.)/, ""), // A report is passed around; its author's folders are not news.
    counted(log.episodes, "episode"),
    counted(log.decisions, "decision"),
    `${log.propensities} propensities`,
  ];
  return page({
    title,
    subtitle: facts.filter(Boolean).join(" · "),
    body: [
      summary(report, harmRemarks(groups)),
      horizonSection(report),
      estimatorSection(report),
      actionSection(policy),
      groupSection(groups),
      safetySection(policy),
      checkSection(report),
      sensitivitySection(report),
      comparisonSection(comparisons, "baseline"),
      comparisonSection(comparisons, "ablation"),
      trainingSection(report),
      notices.length > 0 && section("What was assumed about the data", list(notices)),
    ],
  });
}

/** The report on what `@lp/ope`'s `evaluate` found, as one HTML document. */
export function renderEvaluationReport(evaluation: Evaluation): string {
  const groups = groupsOf(evaluation);
  return page({
    title,
    body: [
      summary(evaluation, harmRemarks(groups)),
      horizonSection(evaluation),
      estimatorSection(evaluation),
      groupSection(groups),
      checkSection(evaluation),
      sensitivitySection(evaluation),
    ],
  });
}
