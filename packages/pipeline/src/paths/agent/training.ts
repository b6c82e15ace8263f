import { checkNumber, type LearningEvent, withDefaults } from "@lp/core";
import {
  type CloneOptions,
  cloneBehavior,
  type Diagnostics,
  type Feedback,
  type OnlineOptions,
  type PpoOptions,
  type Round,
  type Trajectory,
  trainPpo,
  updateOnline,
} from "@lp/ppo";
import type { PathAgent } from "./agent.ts";
import { PathEnvironment, type PathStart } from "./environment.ts";
import type { PathRequest } from "./learner.ts";
import type { PathObservation } from "./offer.ts";

/** Options of {@link trainAgent}. */
export interface AgentTraining extends Partial<Omit<PpoOptions, "gamma">> {
  /** Learners who are taught side by side. @defaultValue 64 */
  learners?: number;
  /** T of eq. 7. @defaultValue 30 */
  pathLength?: number;
}

const defaults = {
  steps: 50_000,
  learners: 64,
  rolloutSteps: 16,
  lambda: 0.5,
  clip: 0.2,
  epochs: 3,
  batchSize: 64,
  learningRate: [3e-3, 3e-4] as number | [number, number],
  entropyWeight: [0.02, 0] as number | [number, number],
};

/** The settings of PPO that have a default of their own for paths. */
export type TrainingSettings = typeof defaults;

export function trainingSettings(options: Partial<TrainingSettings> = {}): TrainingSettings {
  return withDefaults(defaults, options);
}

/** Trains the agent's policy on paths from `starts`. The encoder is frozen. */
export function trainAgent(
  agent: PathAgent,
  starts: readonly PathStart[],
  options: AgentTraining = {},
): Promise<Round[]> {
  const settings = withDefaults<AgentTraining & PpoOptions>(defaults, options);
  const { learners: size, pathLength } = settings;
  const environment = new PathEnvironment(agent, starts, { size, pathLength });
  return trainPpo(agent.policy, environment, { ...settings, gamma: agent.settings.gamma });
}

/** A stretch of one learner's log, with the goal and allowed items that held during it. */
export interface LoggedPath extends Omit<PathRequest, "time"> {
  /** Their events before it. */
  history?: readonly LearningEvent[];
  /** For an online update, each needs the `propensity` with which its item was chosen. */
  events: readonly LearningEvent[];
  /** Whether the learner then stopped, as against the log being cut off. */
  left?: boolean;
}

type Retraced = Feedback & { observation: PathObservation };

/** Each event as the agent would have seen it. `action` is −1 where the item was not a candidate. */
async function retrace(
  agent: PathAgent,
  paths: readonly LoggedPath[],
): Promise<{ steps: Retraced[]; next: PathObservation }[]> {
  const memories = paths.map((path) => agent.recall(path.history, path));
  const steps = paths.map((): Retraced[] => []);
  for (let time = 0, going = [...paths.keys()]; ; time++) {
    going = going.filter((path) => time < paths[path].events.length);
    if (going.length === 0) break;
    for (const path of going) memories[path].time = paths[path].events[time].time;
    const offers = await agent.offer(going.map((path) => memories[path]));
    going.forEach((path, at) => {
      const event = paths[path].events[time];
      steps[path].push({
        observation: offers[at].observation,
        action: offers[at].items.indexOf(agent.curriculum.itemNumbers.get(event.item) ?? -1),
        propensity: event.propensity ?? Number.NaN,
        reward: agent.reward.total(agent.observe(memories[path], event)),
      });
    });
  }
  const last = await agent.offer(memories);
  return steps.map((own, path) => ({ steps: own, next: last[path].observation }));
}

/**
 * Warm-starts the policy on the logged choices that were among its candidates, reading at most
 * `maxEvents` (10,000) events, the first of each history. Returns how many choices that gave.
 */
export async function cloneLog(
  agent: PathAgent,
  histories: readonly (readonly LearningEvent[])[],
  { maxEvents = 10_000, ...options }: CloneOptions & { maxEvents?: number } = {},
): Promise<{ events: number; cloned: number; logLikelihood?: number }> {
  const stride = Math.ceil(
    (20 * histories.length) / checkNumber("maxEvents", maxEvents, { min: 20 }),
  );
  const sample = histories.filter((_, learner) => learner % stride === 0);
  const paths = sample.map((history) => ({ events: history.slice(0, maxEvents / sample.length) }));
  const steps = (await retrace(agent, paths)).flatMap((path) => path.steps);
  const offered = steps.filter(({ action }) => action >= 0);
  // A handful of choices would be learned by heart, which is worse than a uniform start.
  if (offered.length < 100) return { events: steps.length, cloned: 0 };
  const fit = await cloneBehavior(
    agent.policy,
    offered,
    withDefaults<CloneOptions>({ epochs: 2 }, options),
  );
  return { events: steps.length, cloned: offered.length, ...fit };
}

/**
 * Eq. 23 on paths that were served. An event whose item was not among the agent's candidates, as
 * when a guardrail chose it, still informs the state but teaches the policy nothing.
 */
export async function updateAgent(
  agent: PathAgent,
  paths: readonly LoggedPath[],
  options: Omit<OnlineOptions, "gamma"> = {},
): Promise<Diagnostics> {
  const trajectories = (await retrace(agent, paths)).flatMap(({ steps, next }, path) =>
    offeredRuns(steps, paths[path].left ? undefined : next),
  );
  const settings = withDefaults<OnlineOptions>({ lambda: defaults.lambda }, options);
  return updateOnline(agent.policy, trajectories, { ...settings, gamma: agent.settings.gamma });
}

/** Breaks a path at each step whose item was not a candidate. */
function offeredRuns(steps: readonly Retraced[], next?: PathObservation): Trajectory[] {
  const runs: Trajectory[] = [];
  let start = 0;
  steps.forEach(({ action, observation }, at) => {
    if (action >= 0) return;
    runs.push({ steps: steps.slice(start, at), next: observation });
    start = at + 1;
  });
  return [...runs, { steps: steps.slice(start), next }];
}
