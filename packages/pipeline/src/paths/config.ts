import { z } from "zod";

const count = z.int().min(1);
const share = z.number().min(0).max(1);

/** Settings of the state encoder, for `lp trace` and under `encoder` for `lp paths train`. */
export const encoderConfig = z
  .strictObject({
    window: count,
    stateSize: count,
    resourceSize: count,
    sequence: z.enum(["gru", "pooled"]),
    attention: z.boolean(),
    knowledge: z.boolean(),
    feedback: z.boolean(),
    epochs: z.number().min(0),
    minSteps: z.int().min(0),
    maxSteps: z.int().min(0),
    batchSize: count,
    learningRate: z.number().positive(),
    weightDecay: z.number().min(0),
    transitionSteps: z.int().min(0),
    confidence: z
      .strictObject({
        clicks: share,
        timeOnTask: share,
        completed: share,
        outcome: share,
        difficulty: share,
        rating: share,
      })
      .partial(),
  })
  .partial();

const weight = z.number().min(0);
const schedule = z.union([weight, z.tuple([weight, weight])]);

/** Settings of `trainPaths`. What is left out keeps its package's default. */
export const pathsConfig = z
  .strictObject({
    seed: z.int().min(0),
    /** The share of learners who are kept for the judge. */
    judgeShare: z.number().min(0).max(0.9),
    /** The most items in a path, in training and in judging. */
    pathLength: count.max(1000),
    gamma: z.number().min(0).lt(1),
    encoder: encoderConfig,
    rules: z
      .strictObject({
        limit: count.max(1000),
        masteredAt: share,
        unlockAt: share,
        maxDifficultyGap: share,
        minQuality: share,
        maxExposures: count,
        reviewPlaces: z.int().min(0),
        ratingWeight: weight,
        exposureWeight: weight,
      })
      .partial(),
    reward: z
      .strictObject({
        gain: z.number(),
        difficulty_match: z.number(),
        coherence: z.number(),
        completion: z.number(),
        feedback: z.number(),
        load: z.number(),
        exposure: z.number(),
      })
      .partial(),
    ppo: z
      .strictObject({
        steps: count,
        learners: count,
        rolloutSteps: count,
        epochs: count,
        batchSize: count,
        lambda: share,
        advantageSteps: count,
        clip: z.number().positive(),
        maxKl: z.number().positive(),
        learningRate: schedule,
        entropyWeight: schedule,
      })
      .partial(),
  })
  .partial();

/** What {@link pathsConfig} accepts. */
export type PathsConfig = z.infer<typeof pathsConfig>;
