/** What follows an action. */
export interface StepResult<Observation> {
  observation: Observation;
  reward: number;
  /** The process really ended, so nothing more can be earned. */
  terminated: boolean;
  /** The episode was cut off, so the value of `observation` still counts. */
  truncated: boolean;
}

/** A process to act in, after Gymnasium's `Env`. */
export interface Environment<Observation, Action = number> {
  /** Starts an episode. A seed restarts the environment's randomness; without one it carries on. */
  reset(options?: { seed?: number }): Observation;
  step(action: Action): StepResult<Observation>;
}
