import { OfflinePolicy, trainOffline } from "@lp/pipeline";
import { simulateEvents, tutoringPlatform } from "@lp/simulator";
import { useBackend } from "@lp/tensor";
import { estimated, measured, save, showStage } from "./output.ts";
import { measureTruth } from "./truth.ts";

await useBackend("auto");

const platform = tutoringPlatform();
const events = simulateEvents(platform, { learners: 8000, propensities: true });
console.log(`Simulated ${events.length.toLocaleString("en")} events of 8,000 learners.`);

const training = await trainOffline(events, { catalog: platform.catalog, onProgress: showStage });
const { model, report } = training;

// Only a simulator allows this step: try the policy on learners that the log never showed.
const policy = new OfflinePolicy(model);
const truth = await measureTruth(platform, model, policy, { firstLearner: 8000, learners: 1000 });
policy.dispose();

console.log(`
Verdict: ${report.verdict}. ${report.reasons[0]}

Improvement in return per session (simulated)
  estimated from the log   ${estimated(report.improvement)}
  true, by rollout         ${measured(truth.return)}
Hidden skill gained per session: ${truth.skillGain.tutor.toFixed(2)}, against the logging policy's ${truth.skillGain.logger.toFixed(2)}

Report: ${await save("out/demo", training)}`);
