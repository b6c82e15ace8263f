import type { EvaluationLog } from "../log/input.ts";
import { rowsByStep } from "../log/steps.ts";
import { rowsOf } from "./folds.ts";
import { changingColumns, type States, takeColumns, takeRows, takeStates } from "./states.ts";

/** The decisions that FQE is fitted to, episode by episode and within the horizon. */
export interface Transitions {
  /** `[rows]`: each one's row in the log. */
  source: Int32Array;
  action: Int32Array;
  reward: Float64Array;
  /** `[rows]`: 1 where the next row is the same episode's next step. */
  continues: Uint8Array;
  byStep: Int32Array[];
  /** The states as logged, and with only those `columns` that do more than count steps. */
  logged: States;
  states: States;
  columns: Int32Array;
}

export function transitionsOf(
  log: EvaluationLog,
  episodes: Int32Array,
  horizon: number,
): Transitions {
  const source = rowsOf(log, episodes, horizon);
  const episodeOffsets = new Int32Array(episodes.length + 1);
  const continues = new Uint8Array(source.length).fill(1);
  episodes.forEach((episode, index) => {
    const length = log.episodeOffsets[episode + 1] - log.episodeOffsets[episode];
    episodeOffsets[index + 1] = episodeOffsets[index] + Math.min(length, horizon);
    continues[episodeOffsets[index + 1] - 1] = 0;
  });
  const byStep = rowsByStep({ episodeOffsets }, horizon);
  const logged = takeStates(log, source);
  const columns = changingColumns(logged, byStep);
  return {
    source,
    action: takeRows(log.action, 1, source),
    reward: takeRows(log.reward, 1, source),
    continues,
    byStep,
    logged,
    states: takeColumns(logged, columns),
    columns,
  };
}
