/**
 * How often a log in which nobody learns earns `deploy` or `trial`, beside how often learning is found
 * where there is some. The arguments are the number of runs of each case, and then the cases.
 */
import type { EventColumns } from "@lp/core";
import { cleanEvents, fitEncoding } from "@lp/encoding";
import { trainOffline } from "@lp/pipeline";
import { englishCourse, type Platform, simulateEvents, tutoringPlatform } from "@lp/simulator";
import { useBackend } from "@lp/tensor";

interface Case {
  platform: Platform;
  learners: number;
  sessions: number;
  /** Columns to leave out. */
  without?: Partial<EventColumns>;
}

const platform = tutoringPlatform();
const cases: Record<string, Case> = {
  "200-learners": { platform, learners: 200, sessions: 3 },
  "1000-learners": { platform, learners: 1000, sessions: 3 },
  "4000-learners": { platform, learners: 4000, sessions: 8 },
  "no-skills": { platform, learners: 1000, sessions: 8, without: { skills: undefined } },
  english: { platform: englishCourse(), learners: 1000, sessions: 3 },
};

function logOf({ platform, without, ...cohort }: Case, run: number, learns: boolean): EventColumns {
  const curriculum = learns ? platform.curriculum : { ...platform.curriculum, peakGain: 0 };
  const options = { ...cohort, firstLearner: 100_000 * run };
  return { ...simulateEvents({ ...platform, curriculum }, options), ...without };
}

const showsLearning = (log: EventColumns): boolean =>
  fitEncoding(cleanEvents(log)).encoding.showsLearning;

const [runs = "20", ...chosen] = process.argv.slice(2);
const controls = Math.ceil(Number(runs) / 4);
await useBackend("simd", { threads: 1 });
console.log(
  "| Case | Nobody learns: runs | Learning found | Deploy or trial | They learn: runs | Learning found |",
);
for (const name of chosen.length > 0 ? chosen : Object.keys(cases)) {
  let [mistaken, promoted, found] = [0, 0, 0];
  for (let run = 1; run <= Number(runs); run++) {
    if (run <= controls) found += Number(showsLearning(logOf(cases[name], run, true)));
    const log = logOf(cases[name], run, false);
    // Without it, no policy can be recommended, so there is no need to train one.
    if (!showsLearning(log)) continue;
    mistaken++;
    const { verdict } = (await trainOffline(log, { seed: run })).report;
    promoted += Number(verdict === "deploy" || verdict === "trial");
  }
  console.log(`| ${[name, runs, mistaken, promoted, controls, found].join(" | ")} |`);
}
