import {
  type AgentTraining,
  cloneLog,
  type NewAgent,
  PathAgent,
  type PathEncoder,
  trainAgent,
} from "@lp/pipeline";
import { ActorCritic } from "@lp/ppo";
import { collaborative, type FilterSettings } from "./methods/collaborative.ts";
import { type DqnSettings, resourceOutputs, trainDqn } from "./methods/dqn.ts";
import { agentMethod, byPolicy, type Method, type Score } from "./methods/method.ts";
import { withoutEstimate } from "./methods/no-estimate.ts";
import { type RuleSettings, ruleBased } from "./methods/rule-based.ts";
import { course, pathLength, type World } from "./world.ts";

/** A method that is ready to be tested. */
interface Trained {
  method: Method;
  /** The mean reward in each round of training, exploration included. */
  curve?: number[];
  agent?: PathAgent;
}

export type Model = (world: World, rounds: number) => Promise<Trained>;

/** Every learning method takes this many steps in a round. */
const roundSteps = 512;

export async function newAgent(
  world: World,
  options: NewAgent = {},
  encoder?: PathEncoder,
): Promise<PathAgent> {
  const { prerequisites } = course;
  return PathAgent.create(encoder ?? (await world.encoder()), {
    prerequisites,
    policy: world.seed,
    ...options,
  });
}

export function rules(settings: RuleSettings): Model {
  return async () => ({ method: ruleBased(settings) });
}

export function filtering(settings: FilterSettings): Model {
  return async ({ cases }) => ({
    method: collaborative(
      cases.map(({ history }) => history),
      settings,
    ),
  });
}

/** With `shared`, DQN gets PPO's own network and features, so that only the learning rule differs. */
export function dqn(
  { gamma, ...settings }: DqnSettings & { gamma: number },
  shared: boolean,
): Model {
  return async (world, rounds) => {
    const { seed, starts } = world;
    const agent = await newAgent(world, { gamma });
    const policy = shared ? agent.policy : new ActorCritic(resourceOutputs(agent), seed);
    const curve = await trainDqn(agent, policy, starts, {
      ...settings,
      steps: rounds * roundSteps,
      roundSteps,
      seed,
    });
    return { method: agentMethod(agent, byPolicy(policy)), curve };
  };
}

export interface Variant extends AgentTraining {
  agent?: NewAgent;
  encoder?: (world: World) => Promise<PathEncoder>;
}

export function ppo({ agent: options, encoder, ...training }: Variant): Model {
  return async (world, rounds) => {
    const { seed, cases, starts } = world;
    const agent = await newAgent(world, options, await encoder?.(world));
    await cloneLog(
      agent,
      cases.map(({ history }) => history),
      { seed },
    );
    const budget = { steps: rounds * roundSteps, learners: 64, rolloutSteps: roundSteps / 64 };
    const record = await trainAgent(agent, starts, { ...budget, pathLength, seed, ...training });
    return { method: agentMethod(agent), curve: record.map(({ meanReward }) => meanReward), agent };
  };
}

function untrained(score: (agent: PathAgent) => Score): Model {
  return async (world) => {
    const agent = await newAgent(world);
    return { method: agentMethod(agent, score(agent)), agent };
  };
}

// The settings of each family are the best that `tune.ts` found.
const tuned: Variant = { agent: { gamma: 0.9 }, learningRate: [0.01, 0.001] };

/** Table 6, with three more baselines that are harder to beat. */
export const models = {
  "Rule-based": rules({ passMark: 0.6, forward: 12, back: 48 }),
  CF: filtering({ neighbors: 30, recency: 1, negative: 0 }),
  DQN: dqn({ gamma: 0.5, learningRate: 0.003 }, false),
  "DQN on PPO's network": dqn({ gamma: 0.9, learningRate: 0.003 }, true),
  "Eq. 15 alone": untrained(() => async (offers) => offers.map(({ scores }) => scores)),
  "Greedy forecast": untrained(
    ({ encoder }) =>
      async (offers, learners) =>
        learners.map(({ memory, time }, at) =>
          offers[at].items.map((item) => encoder.forecast(memory, item, time).learned),
        ),
  ),
  "PPO-w/o-KS": ppo({
    ...tuned,
    encoder: async (world) => withoutEstimate(await world.encoder({ knowledge: false })),
  }),
  "PPO-w/o-FB": ppo({
    ...tuned,
    agent: { ...tuned.agent, reward: { completion: 0, feedback: 0 } },
  }),
  "PPO-w/o-Clip": ppo({ ...tuned, clip: Infinity }),
  "PPO-w/o-Dep": ppo({
    ...tuned,
    agent: { ...tuned.agent, prerequisites: [] },
    encoder: (world) => world.encoder({ prerequisites: [] }),
  }),
  "PPO-w/o-Attn": ppo({ ...tuned, encoder: (world) => world.encoder({ attention: false }) }),
  PPO: ppo(tuned),
} satisfies Record<string, Model>;

export type ModelName = keyof typeof models;
