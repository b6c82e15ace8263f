/** The offline paper's experiment at its scale, on simulated learners: Tables 6 to 9, with the truth. */
import { OfflinePolicy, trainOffline } from "@lp/pipeline";
import type { Comparison } from "@lp/report";
import { simulateEvents, tutoringPlatform } from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { estimated, measured, save, showStage } from "./output.ts";
import { measureGroupTruth, measureTruth, type Truth } from "./truth.ts";

await useBackend("auto");

const platform = tutoringPlatform();
const learners = 16_080; // With 8 sessions each, the paper's 128,640 trajectories.
const newcomers = { firstLearner: learners, learners: 500 };
const events = simulateEvents(platform, { learners, propensities: true });
const truths = new Map<string, Truth>();

const training = await trainOffline(events, {
  catalog: platform.catalog,
  compare: true,
  heuristic: { afterError: "same_easier", afterSuccess: "same_harder", afterStreak: "new_same" },
  onProgress: showStage,
  async onCompared(name, policy, model) {
    truths.set(name, await measureTruth(platform, model, policy, newcomers));
  },
});
const { model, report } = training;
const policy = new OfflinePolicy(model);
const groupTruths = await measureGroupTruth(platform, policy, { ...newcomers, learners: 1500 });
policy.dispose();

function printTable(title: string, rows: Record<string, string | number>[]): void {
  const line = (cells: (string | number)[]): string => `| ${cells.join(" | ")} |`;
  const header = Object.keys(rows[0]);
  const body = rows.map((row) => line(Object.values(row)));
  console.log([`\n${title}\n`, line(header), line(header.map(() => "---")), ...body].join("\n"));
}

function improvement({ name, evaluation }: Comparison): Record<string, string> {
  const truth = truths.get(name) as Truth;
  return {
    Improvement: evaluation.adequate ? estimated(evaluation.improvement) : "too little evidence",
    True: measured(truth.return),
    "True skill gain": measured(truth.skillGain),
  };
}

const { comparisons } = report;
const named = (name: string): Comparison[] => comparisons.filter((row) => row.name === name);
const learned = comparisons.filter(({ kind }) => kind === "learned");

console.log(
  `${report.log.episodes} sessions, ${events.length} events. Verdict: ${report.verdict}.`,
);
printTable(
  "Table 6. Policies against the logging policy",
  comparisons
    .filter(({ kind }) => kind !== "ablation")
    .map((row) => ({
      Policy: row.name,
      DR: row.evaluation.estimates.dr.value?.toFixed(3) ?? "undefined",
      SNIPS: row.evaluation.estimates.snips.value?.toFixed(3) ?? "undefined",
      ESS: Math.round(row.evaluation.diagnostics.ess),
      ...improvement(row),
    })),
);
printTable(
  "Table 7. Coverage and pruning",
  [...named("Offline Q-learning"), ...learned].map(({ name, safety, evaluation }) => ({
    Policy: name,
    "Mean support": safety.meanSupport.toFixed(3),
    "Support < 0.12": safety.lowSupportRate.toFixed(3),
    "Uncertainty > 0.42": safety.highUncertaintyRate.toFixed(3),
    Pruned: safety.prunedRate.toFixed(3),
    "Largest ratio": evaluation.diagnostics.maxRatio.toFixed(1),
    "Largest weight": evaluation.diagnostics.maxWeight?.toPrecision(3) ?? "overflow",
  })),
);
printTable(
  "Table 8. Learners by what was known before the session",
  report.groups.map((group) => {
    const truth = groupTruths.get(group.name);
    return {
      Stratum: group.name + (group.keepsOldPolicy ? " (keeps the old policy)" : ""),
      Share: group.share.toFixed(2),
      Improvement: group.improvement ? estimated(group.improvement) : "too little evidence",
      True: truth ? measured(truth) : "no sessions",
    };
  }),
);
printTable(
  "Table 9. Ablations",
  [
    ...learned,
    ...comparisons.filter(({ kind }) => kind === "ablation"),
    ...named("Behaviour cloning"),
  ].map((row) => ({
    Variant: row.name,
    ...improvement(row),
    "Eq. 5": row.evaluation.zScore?.toFixed(1) ?? "undefined",
    "Largest ratio": row.evaluation.diagnostics.maxRatio.toFixed(1),
  })),
);
console.log(`\nReport: ${await save("out/full", training)}`);
