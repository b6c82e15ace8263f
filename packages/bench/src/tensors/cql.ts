import { type DecisionLog, Random } from "@lp/core";
import { type CqlPolicy, cloneBehavior, trainCql } from "@lp/cql";
import { median } from "../timing.ts";

export interface CqlSizes {
  batchSize: number;
  members: number;
  stateSize: number;
  hidden: number;
  actions: number;
}

export const paperSizes: CqlSizes = {
  batchSize: 512,
  members: 5,
  stateSize: 32,
  hidden: 128,
  actions: 12,
};

/** Episodes of 20 steps with Gaussian states, in which each action pays by a feature of its own. */
export function gaussianLog({ stateSize, actions }: CqlSizes, episodes = 1000): DecisionLog {
  const random = Random.fromSeed(1);
  const rows = 20 * episodes;
  const state = new Float32Array(rows * stateSize).map(() => random.normal());
  const action = new Int32Array(rows).map(() => random.integer(actions));
  return {
    actions: Array.from({ length: actions }, (_, at) => String(at)),
    learners: Array.from({ length: episodes }, (_, at) => String(at)),
    episodeLearner: new Int32Array(episodes).map((_, at) => at),
    episodeOffsets: new Int32Array(episodes + 1).map((_, at) => 20 * at),
    terminal: new Uint8Array(episodes).fill(1),
    action,
    reward: Float64Array.from(action, (taken, row) =>
      random.normal(state[row * stateSize + (taken % stateSize)]),
    ),
    stateSize,
    state,
  };
}

/** Times `trainCql` between its reports, so a step includes drawing its batch and all bookkeeping. */
export async function timeCql(
  sizes: CqlSizes,
  steps: number,
): Promise<{ milliseconds: number; policy: CqlPolicy }> {
  const log = gaussianLog(sizes);
  const behavior = await cloneBehavior(log, { steps: 1 });
  const times: number[] = [];
  let last = { step: 0, time: 0 };
  const { policy } = await trainCql(log, {
    ...sizes,
    steps,
    behavior,
    onPoint({ step }) {
      const time = performance.now();
      if (last.step > 0) times.push((time - last.time) / (step - last.step));
      last = { step, time };
    },
  });
  behavior.dispose();
  return { milliseconds: median(times), policy };
}
