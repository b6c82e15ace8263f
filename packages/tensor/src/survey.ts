import type { JobOptions } from "@lp/core";
import { type BackendName, type BackendOptions, backendNames, useBackend } from "./backend.ts";
import { sampleResult, timeStep } from "./probe.ts";

/** What {@link surveyBackends} found of one backend. */
export type BackendReport = { name: BackendName } & (
  | { available: false; problem: string }
  | {
      available: true;
      description: string;
      /** The largest difference from `cpu` in a small model's outputs, after three training steps. */
      difference: number;
      /** Whether that is below 1e-4. */
      agrees: boolean;
      /** For a forward and backward pass and an Adam step of five 32→128→128→12 networks. */
      milliseconds: number;
    }
);

/** Starts each backend, checks it against the reference and times it. Leaves `simd` in use. */
export async function surveyBackends(
  options: BackendOptions & JobOptions = {},
): Promise<BackendReport[]> {
  await useBackend("cpu", options);
  const expected = await sampleResult();
  const reports: BackendReport[] = [];
  for (const [done, name] of backendNames.entries()) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ stage: `Trying ${name}`, done, total: backendNames.length });
    try {
      const { description } = await useBackend(name, options);
      const difference = (await sampleResult()).reduce(
        (most, value, at) => Math.max(most, Math.abs(value - expected[at])),
        0,
      );
      const milliseconds = await timeStep(options.batchSize ?? 512);
      reports.push({
        name,
        available: true,
        description,
        difference,
        agrees: difference < 1e-4,
        milliseconds,
      });
    } catch (error) {
      reports.push({ name, available: false, problem: (error as Error).message });
    }
  }
  await useBackend("simd", options);
  return reports;
}
