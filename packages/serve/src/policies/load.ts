import { isLpError, ModelError } from "@lp/core";
import type { Course } from "./course.ts";
import type { Model, ServingPolicy } from "./policy.ts";
import { newProgress } from "./progress.ts";

/** The tensor runtime is loaded only when it is needed, so a service with no model starts quickly. */
export async function startBackend(): Promise<void> {
  const { tf, useBackend } = await import("@lp/tensor");
  // One decision is too small a job to share between threads.
  if (!tf.getBackend()) await useBackend("simd", { threads: 1 });
}

/** Makes a model ready for a catalog, and tries it on a new learner. */
export async function loadPolicy(course: Course, model: Model): Promise<ServingPolicy> {
  await startBackend();
  let policy: ServingPolicy | undefined;
  try {
    policy =
      model.kind === "paths"
        ? await (await import("./paths.ts")).pathPolicy(course, model)
        : (await import("./offline.ts")).offlinePolicy(course, model);
    const occasion = { progress: newProgress(course), time: 1e12, numbered: {} };
    const proposal = await policy.propose(policy.newMemory(), occasion);
    if (proposal) checkProbabilities(proposal.probabilities);
    return policy;
  } catch (cause) {
    policy?.dispose();
    if (isLpError(cause)) throw cause;
    throw new ModelError(`The model cannot be run (${(cause as Error).message}). Train it again.`, {
      cause,
    });
  }
}

export function checkProbabilities(probabilities: ArrayLike<number>): void {
  let total = 0;
  for (let option = 0; option < probabilities.length; option++) {
    total += probabilities[option] >= 0 ? probabilities[option] : Number.NaN;
  }
  if (Math.abs(total - 1) < 1e-3) return;
  throw new ModelError(`The model's probabilities add up to ${total}. Train it again.`);
}
