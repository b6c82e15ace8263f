/**
 * `pnpm bench paths-from-log [CASE…]`: path policies trained from a simulated log alone, as
 * `lp paths train` does, then scored on new learners by the simulator's hidden truth.
 */
import { PathTutor, trainPaths } from "@lp/pipeline";
import {
  type Cohort,
  type Comparison,
  compareWithLogger,
  englishCourse,
  type Platform,
  simulateEvents,
  tutoringPlatform,
} from "@lp/simulator";
import { useBackend } from "@lp/tensor";

const cases: Record<string, { platform: Platform; cohort?: Cohort; logOnly?: boolean }> = {
  english: { platform: englishCourse() },
  "one-session": { platform: englishCourse(), cohort: { sessions: 1 } },
  "no-graph": { platform: englishCourse(), logOnly: true },
  tutoring: { platform: tutoringPlatform(), cohort: { learners: 600, sessions: 6 } },
  "no-learning": {
    platform: tutoringPlatform({ choicesMatter: false }),
    cohort: { learners: 600, sessions: 6 },
  },
};

function difference({ difference: value, standardError }: Comparison): string {
  const [lower, upper] = [-1.97, 1.97].map((z) => (value + z * standardError).toFixed(2));
  return `${value.toFixed(2)} (${lower} to ${upper})`;
}

await useBackend("simd", { threads: 1 });
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(cases);
for (const name of names) {
  const { platform, cohort, logOnly } = cases[name];
  const { catalog, prerequisites } = platform;
  const events = simulateEvents(platform, cohort);
  const { model, report } = await trainPaths(events, logOnly ? {} : { catalog, prerequisites });
  const tutor = await PathTutor.load(model);
  const newcomers = { learners: 200, firstLearner: 1_000_000, sessions: 6 };
  const session = await compareWithLogger(platform, tutor, newcomers);
  const course = await compareWithLogger(platform, tutor, { ...newcomers, sessions: 1, span: 6 });
  tutor.dispose();
  const truth = ({ masteryGain, steps }: typeof session): object => ({
    logger: masteryGain.logger.toFixed(2),
    policy: masteryGain.tutor.toFixed(2),
    difference: difference(masteryGain),
    "items, logger": steps.logger.toFixed(1),
    "items, policy": steps.tutor.toFixed(1),
  });
  console.log(`${name}: ${events.length} events. Verdict: ${report.verdict}. ${report.reasons[0]}`);
  console.table({ "One session": truth(session), "Six sessions in a row": truth(course) });
}
