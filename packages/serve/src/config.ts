import { z } from "zod";

const count = z.number().optional();

/** The settings that `lp serve --config` reads. Every key is optional. */
export const serveConfig = z.strictObject({
  cachedLearners: count,
  guardrails: z
    .strictObject({ decisions: count, learners: count, calibration: count, patience: count })
    .optional(),
});
