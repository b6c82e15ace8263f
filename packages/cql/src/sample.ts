import { type DecisionLog, LogError, type Random, selectEpisodes, sum } from "@lp/core";

/** Refuses a log that cannot be trained on, naming the first step at fault. */
export function checkLog(log: DecisionLog): void {
  const { action, actions, reward, state, stateSize, mask } = log;
  if (action.length === 0)
    throw new LogError({}, "there are no steps to train on", "Give a log with more learners");
  const fault = (step: number, column: string, problem: string, remedy: string): LogError =>
    new LogError({ row: step + 1, column }, problem, remedy);
  action.forEach((taken, step) => {
    if (!(taken >= 0 && taken < actions.length)) {
      throw fault(
        step,
        "action",
        `expected 0 to ${actions.length - 1}, got ${taken}`,
        "List every action",
      );
    }
    if (mask?.[step * actions.length + taken] === 0) {
      throw fault(step, "action", "the logged action is masked", "Mask only what was unavailable");
    }
    if (!Number.isFinite(reward[step]))
      throw fault(step, "reward", `got ${reward[step]}`, "Give a finite number");
  });
  if (Number.isFinite(sum(state))) return;
  const cell = state.findIndex((value) => !Number.isFinite(value));
  const [step, column] = [Math.floor(cell / stateSize), `state_${cell % stateSize}`];
  throw fault(step, column, `got ${state[cell]}`, "Give a finite number");
}

/** A random choice of whole episodes with about `steps` steps in all, or `log` if it is no larger. */
export function sampleEpisodes(log: DecisionLog, steps: number, random: Random): DecisionLog {
  if (log.action.length <= steps) return log;
  const { episodeOffsets, terminal } = log;
  const kept = new Uint8Array(terminal.length);
  let total = 0;
  for (const episode of random.shuffle(Int32Array.from(terminal.keys()))) {
    if (total >= steps) break;
    kept[episode] = 1;
    total += episodeOffsets[episode + 1] - episodeOffsets[episode];
  }
  return selectEpisodes(log, (episode) => kept[episode] === 1);
}

/** How many steps fit in about 400 MB of the device's memory. */
export function stepsThatFit({ stateSize, actions }: DecisionLog): number {
  return Math.floor(1e8 / (Math.max(stateSize, 64) + 2 * actions.length + 8));
}
