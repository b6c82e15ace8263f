import type { DecisionLogOptions, ProblemName, ProblemOptions } from "@lp/simulator";

/** One row of the coverage table. */
export interface Case extends ProblemOptions, DecisionLogOptions {
  problem: ProblemName | number;
  note?: string;
  /** How far the target moves from the logger: the share of its choices that are its own. */
  share: number;
  /** Those choices are the best ones, or else are set to gain this many of WDR's standard errors. */
  gain?: number;
  /** By default `q` is fitted by FQE on as many other learners. */
  values?: "wrong" | "none";
  /** Makes states continuous, or hides their first feature. */
  state?: "noisy" | "partial";
}

const horizons = [
  "feedback",
  "stamina",
  "misconception",
  "challenge",
  "prerequisites",
  "ladder",
  "spacing",
] as const;

/** 1,000 learners unless stated. */
export const cases: Case[] = [
  ...horizons.flatMap((problem) => [0.3, 0.8].map((share) => ({ problem, share }))),
  { problem: 3, share: 0.7 },
  { problem: 5, share: 0.7 },
  { problem: "feedback", share: 0.5, learners: 100 },
  { problem: "stamina", share: 0.3, learners: 100 },
  { problem: "misconception", share: 0.5, learners: 100 },
  { problem: "spacing", share: 0.3, learners: 100 },
  { problem: "feedback", share: 1, learners: 10_000 },
  { problem: "stamina", share: 1, learners: 10_000 },
  { problem: "feedback", share: 0.8, exploration: 0.1, note: "10% exploration" },
  { problem: "ladder", share: 0.3, exploration: 0.1, note: "10% exploration" },
  { problem: "ladder", share: 0.15, exploration: 0.1, note: "10% exploration" },
  { problem: "ladder", share: 0.6, exploration: 0.1, note: "10% exploration" },
  {
    problem: "prerequisites",
    share: 0.3,
    exploration: 0.2,
    learners: 300,
    note: "20% exploration",
  },
  {
    problem: "ladder",
    share: 0.3,
    exploration: 0.1,
    state: "noisy",
    note: "10% exploration, continuous state",
  },
  {
    problem: "prerequisites",
    share: 0.3,
    exploration: 0.2,
    state: "noisy",
    note: "20% exploration, continuous state",
  },
  { problem: "ladder", share: 0.6, dropout: 0.1, note: "ragged" },
  { problem: "spacing", share: 0.6, cutOff: 0.5, note: "half cut off" },
  {
    problem: "feedback",
    share: 0.6,
    learners: 100,
    episodes: 30,
    learnerSpread: 0.3,
    note: "correlated",
  },
  {
    problem: "misconception",
    share: 0.5,
    learners: 200,
    episodes: 5,
    learnerSpread: 0.3,
    note: "correlated",
  },
  { problem: "feedback", share: 0.6, propensities: false, note: "estimated propensities" },
  {
    problem: "misconception",
    share: 0.6,
    learners: 300,
    propensities: false,
    note: "estimated propensities",
  },
  {
    problem: "stamina",
    share: 0.25,
    learners: 500,
    propensities: false,
    values: "none",
    note: "estimated propensities, no q",
  },
  { problem: "feedback", share: 0.8, values: "wrong", note: "wrong q" },
  { problem: "misconception", share: 0.8, values: "wrong", note: "wrong q" },
  { problem: "ladder", share: 0.7, values: "wrong", note: "wrong q" },
  { problem: "ladder", share: 0.2, learners: 500, values: "none", note: "no q" },
  { problem: "prerequisites", share: 0.15, learners: 500, values: "none", note: "no q" },
  {
    problem: "spacing",
    share: 0.7,
    horizon: 10,
    learners: 400,
    state: "noisy",
    note: "continuous state",
  },
  { problem: "spacing", share: 0.6, state: "partial", note: "insufficient state" },
  { problem: "prerequisites", share: 0.4, state: "partial", note: "insufficient state" },
  { problem: "feedback", share: 0.6, gain: 0, note: "no gain" },
  { problem: "stamina", share: 0.3, gain: 0, learners: 100, note: "no gain" },
  { problem: "misconception", share: 0.3, gain: 0, note: "no gain" },
  { problem: "ladder", share: 0.8, learners: 300, actionsMatter: false, note: "no action matters" },
  {
    problem: "spacing",
    share: 0,
    learners: 300,
    cutOff: 0.5,
    note: "target is logger, half cut off",
  },
  { problem: "feedback", share: 0.5, gain: 4, note: "gain of 4 standard errors" },
  { problem: "stamina", share: 0.3, gain: 4, note: "gain of 4 standard errors" },
  { problem: "misconception", share: 0.2, gain: 4, note: "gain of 4 standard errors" },
];

/** Problems that had no part in setting any threshold. */
export const untunedCases: Case[] = Array.from({ length: 12 }, (_, index) => {
  const exploration = [0.1, 0.25, 0.5][Math.floor(index / 4)];
  const note = `${100 * exploration}% exploration`;
  return { problem: 21 + index, share: index % 2 ? 0.6 : 0.3, exploration, note };
});
