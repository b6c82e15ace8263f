import { parts, splitLearners } from "@lp/encoding";
import { readLog } from "@lp/io";
import { prepareEvents } from "@lp/pipeline";
import { expect, test } from "vitest";

const data = process.env.LP_DATA;

test.skipIf(!data).each([
  ["ednet", 78_558],
  ["dbe-kt22", 158_342],
])(
  "on %s every action has an item, and no shift of difficulty earns by itself",
  async (name, events) => {
    const { columns } = await readLog(`${data}/${name}/events.csv`);
    const surprise = {
      name: "correctnessGain",
      weight: 1,
      value: (step) => (step.aided ? 0 : step.outcome - step.expected),
    };
    const { log, summary } = prepareEvents(columns, {
      reward: { terms: [surprise], weights: { persistence: 0 } },
    });
    expect(summary.decisions).toBe(events);
    expect(summary.unlisted).toBeLessThan(events / 1000);
    expect(summary.actionCounts.map((count) => count > events / 200)).toEqual([
      ...Array(9).fill(true),
      false,
      false,
      false,
    ]);
    expect(log.action.every((action, step) => log.mask[12 * step + action] === 1)).toBe(true);
    expect(log.state.every(Number.isFinite)).toBe(true);

    const part = splitLearners(log.learners);
    const shifts = [0, 1, 2].map(() => ({ sum: 0, count: 0 }));
    log.episodeLearner.forEach((learner, episode) => {
      if (part[learner] === parts.train) return;
      for (let step = log.episodeOffsets[episode]; step < log.episodeOffsets[episode + 1]; step++) {
        shifts[log.action[step] % 3].sum += log.reward[step];
        shifts[log.action[step] % 3].count++;
      }
    });
    for (const { sum, count } of shifts) expect(Math.abs(sum / count)).toBeLessThan(0.03);
  },
);
