/** `pnpm bench ope-speed [columns | shapes | stream]`: @lp/ope beside NumPy, and on other inputs. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type DecisionLog, Random } from "@lp/core";
import { Accumulator, type Episode, type Estimates, evaluate } from "@lp/ope";
import { runPeer } from "../peer.ts";
import { time } from "../timing.ts";

type FullLog = Required<Omit<DecisionLog, "mask" | "file" | "sourceRow">>;

/** A uniform logger, and a target that leans toward one action in each state. */
function randomLog(episodes: number, steps: number, actions: number): FullLog {
  const random = Random.fromSeed(1);
  const rows = episodes * steps;
  const targetProbs = new Float64Array(rows * actions).fill(0.95 / actions);
  const q = new Float64Array(rows * actions);
  for (let row = 0; row < rows; row++) targetProbs[row * actions + random.integer(actions)] += 0.05;
  for (let cell = 0; cell < q.length; cell++) q[cell] = ((cell * 0.618) % 1) + 2;
  return {
    actions: Array.from({ length: actions }, (_, action) => `${action}`),
    learners: Array.from({ length: episodes }, (_, learner) => `learner-${learner}`),
    episodeLearner: new Int32Array(episodes).map((_, episode) => episode),
    episodeOffsets: new Int32Array(episodes + 1).map((_, episode) => episode * steps),
    terminal: new Uint8Array(episodes).fill(1),
    action: new Int32Array(rows).map(() => random.integer(actions)),
    reward: new Float64Array(rows).map(() => random.uniform()),
    propensity: new Float64Array(rows).fill(1 / actions),
    stateSize: 0,
    state: new Float32Array(0),
    targetProbs,
    q,
  };
}

function asObjects(log: FullLog): Episode[] {
  const width = log.actions.length;
  const cells = (table: ArrayLike<number>, row: number): number[] =>
    log.actions.map((_, action) => table[row * width + action]);
  return log.learners.map((learner, episode) => {
    const [first, end] = log.episodeOffsets.subarray(episode);
    const steps = Array.from({ length: end - first }, (_, time) => ({
      action: log.action[first + time],
      reward: log.reward[first + time],
      propensity: log.propensity[first + time],
      targetProbs: cells(log.targetProbs, first + time),
      q: cells(log.q, first + time),
    }));
    return { learner, steps };
  });
}

async function besideNumpy(episodes: number, steps: number, actions: number): Promise<void> {
  const log = randomLog(episodes, steps, actions);
  const first = await time(() => evaluate(log), 1, 0);
  const ours = await time(() => evaluate(log), 3, 0);
  const folder = mkdtempSync(join(tmpdir(), "lp-ope-"));
  try {
    for (const name of ["action", "reward", "propensity", "targetProbs", "q"] as const) {
      writeFileSync(join(folder, name), log[name]);
    }
    type Peer = { separate: number; shared: number; values: Record<keyof Estimates, number> };
    const peer = runPeer<Peer>("ope", folder, episodes, steps, actions, 1000);
    const { estimates } = evaluate(log, { resamples: 0 });
    for (const [name, value] of Object.entries(peer.values)) {
      const own = estimates[name as keyof Estimates]?.value ?? Number.NaN;
      if (!(Math.abs(own - value) < 1e-8))
        throw new Error(`${name}: ${own}, but NumPy has ${value}`);
    }
    const versus = (ms: number): string => `${ms.toFixed(0)} ms (${(ms / ours).toFixed(1)}×)`;
    console.log(
      `| ${episodes} × ${steps} × ${actions} | ${ours.toFixed(0)} ms | ${first.toFixed(0)} ms | ${versus(peer.separate)} | ${versus(peer.shared)} |`,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const [part = "columns"] = process.argv.slice(2);
if (part === "stream") {
  const batch = randomLog(10_000, 20, 12);
  const accumulator = new Accumulator();
  const ms = await time(
    () => {
      for (let index = 0; index < 500; index++) {
        accumulator.add({ ...batch, learners: batch.learners.map((name) => `${index}/${name}`) });
      }
      accumulator.result();
    },
    1,
    0,
  );
  const [saved, peak] = [
    JSON.stringify(accumulator).length / 1e6,
    process.resourceUsage().maxRSS / 1e3,
  ];
  console.log(
    `100 million decisions: ${(ms / 1000).toFixed(1)} s, ${peak.toFixed(0)} MB at most, ${saved.toFixed(1)} MB saved`,
  );
} else {
  console.log(
    "| Episodes × steps × actions | lp | First call | NumPy, as SCOPE-RL | NumPy, shared resamples |",
  );
  if (part === "columns") {
    await besideNumpy(128_640, 23, 12);
    const episodes = asObjects(randomLog(128_640, 23, 12));
    console.log(`As plain objects: ${(await time(() => evaluate(episodes), 3, 0)).toFixed(0)} ms`);
  } else {
    await besideNumpy(200, 5, 3);
    await besideNumpy(5000, 10, 7);
    await besideNumpy(20_000, 3, 300);
    await besideNumpy(600_000, 1, 4);
    await besideNumpy(100, 2000, 4);
  }
}
