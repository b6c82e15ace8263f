import { ActorCritic, type Checkpoint, trainPpo } from "@lp/ppo";
import { type BackendName, type BackendOptions, tf, useBackend } from "@lp/tensor";
import {
  type Model,
  type Numbers,
  poles,
  ppo,
  ppoOptions,
  prepareModels,
  scorer,
} from "./models.ts";
import { opResults } from "./ops.ts";
import { type Traffic, watch } from "./watch.ts";

export const tolerance = 1e-4;

export interface Parity {
  description: string;
  /** For each quantity, its largest difference from the reference, as a share of its largest value. */
  differences: Record<string, number>;
  perStep: Record<string, Traffic>;
  leakedTensors: number;
  tasksByWorkers: number;
}

interface Run {
  numbers: Numbers;
  saved: Record<string, unknown>;
  perStep: Record<string, Traffic>;
}

async function trainAll(models: Record<string, Model>): Promise<Run> {
  const run: Run = { numbers: await opResults(), saved: {}, perStep: {} };
  for (const [name, model] of Object.entries(models)) {
    const { result, gradients, perStep } = await watch(model.train);
    run.saved[name] = result.saved;
    run.perStep[name] = perStep;
    run.numbers[`${name} losses`] = result.losses;
    for (const [at, mean] of gradients.entries()) run.numbers[`${name} gradients ${at + 1}`] = mean;
  }
  Object.assign(run.numbers, await predictAll(models, run));
  return run;
}

async function predictAll(models: Record<string, Model>, { saved }: Run): Promise<Numbers> {
  const numbers: Numbers = {};
  for (const [name, model] of Object.entries(models)) {
    for (const [output, values] of Object.entries(await model.predict(saved[name])))
      numbers[`${name} ${output}`] = values;
  }
  return numbers;
}

function differences(actual: Numbers, expected: Numbers, label = ""): Record<string, number> {
  const entries = Object.entries(actual).map(([name, values]) => {
    const wanted = Array.from(expected[name]);
    const largest = (of: (value: number, at: number) => number): number =>
      wanted.reduce((most, value, at) => Math.max(most, Math.abs(of(value, at))), 0);
    // A quantity that is empty or all zeros gives NaN, and so fails: it would prove nothing.
    return [name + label, largest((value, at) => values[at] - value) / largest((value) => value)];
  });
  return Object.fromEntries(entries);
}

function tasksByWorkers(): number {
  return (
    tf.findBackend("simd") as unknown as { machine: { tasksByWorkers(): number } }
  ).machine.tasksByWorkers();
}

/** Trains each model on a backend and on `cpu`, compares them, and loads each one's models on the other. */
export async function checkParity(
  name: BackendName,
  options: BackendOptions = {},
): Promise<Parity> {
  await useBackend("cpu");
  const models = await prepareModels();
  const reference = await trainAll(models);
  const { description } = await useBackend(name, options);
  // These runs are so short that they could end before a worker had started.
  for (
    let tries = 0;
    (options.threads ?? 1) > 1 && tasksByWorkers() === 0 && tries < 2000;
    tries++
  ) {
    tf.tidy(() => void tf.matMul(tf.fill([512, 256], 1), tf.fill([256, 256], 1)));
    await new Promise((resume) => setTimeout(resume, 5));
  }
  const before = tf.memory().numTensors;
  const run = await trainAll(models);
  const loadedHere = await predictAll(models, reference);
  const leakedTensors = tf.memory().numTensors - before;
  await useBackend("cpu");
  return {
    description,
    differences: {
      ...differences(run.numbers, reference.numbers),
      ...differences(loadedHere, reference.numbers, ", trained on cpu"),
      ...differences(await predictAll(models, run), run.numbers, ", loaded on cpu"),
    },
    perStep: run.perStep,
    leakedTensors,
    tasksByWorkers: tasksByWorkers(),
  };
}

/** Destroys the GPU device after PPO's first checkpoint, and resumes from that on a new device. */
export async function loseDevice(): Promise<{ message: string; difference: number }> {
  const train = async (options: object): Promise<Numbers> => {
    await useBackend("webgpu");
    const policy = new ActorCritic(scorer, 1);
    await trainPpo(policy, poles(), { ...ppoOptions, steps: 64, ...options });
    return ppo.predict(await policy.export());
  };
  const unbroken = await train({});
  let resume: Checkpoint | undefined;
  const onRound = async (_round: unknown, checkpoint: () => Promise<Checkpoint>): Promise<void> => {
    resume = await checkpoint();
    (tf.backend() as unknown as { device: GPUDevice }).device.destroy();
  };
  const message = await train({ onRound }).then(() => "No error.", String);
  return {
    message,
    difference: Math.max(...Object.values(differences(await train({ resume }), unbroken))),
  };
}
