// The main job, as a user writes it. The installation tests compile it to ESM and to CommonJS.
import { readLog } from "@lp/io";
import { type OfflineModel, OfflinePolicy, trainOffline } from "@lp/pipeline";
import { loadModel, saveModel } from "@lp/pipeline/node";
import { tf, useBackend } from "@lp/tensor";

/** Multiplies matrices until a worker thread has done some of the work. */
function workersHelp(): boolean {
  const { machine } = tf.backend() as unknown as { machine: { tasksByWorkers(): number } };
  for (let attempt = 0; attempt < 5000 && machine.tasksByWorkers() === 0; attempt++) {
    tf.tidy(() => void tf.matMul(tf.ones([512, 512]), tf.ones([512, 512])));
  }
  return machine.tasksByWorkers() > 0;
}

async function main(file: string, folder: string): Promise<void> {
  const { name: backend } = await useBackend("auto", { threads: 2 });
  const log = await readLog(file);
  const { model, report } = await trainOffline(log.columns, { cql: { steps: 50 } });
  await saveModel(folder, model);

  const loaded = await loadModel<OfflineModel>(folder, "offline");
  const policy = new OfflinePolicy(loaded.model);
  const probabilities = Array.from(await policy.predict({ rows: 1, state: [0, 1, 0] }));
  policy.dispose();

  const { verdict, improvement } = report;
  console.log(
    JSON.stringify({ backend, workersHelp: workersHelp(), verdict, improvement, probabilities }),
  );
}

void main(process.argv[2], process.argv[3]);
