/** `pnpm bench large-log [MILLIONS]`: time and peak memory of `lp evaluate` on a large Parquet log. */
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DuckDBInstance } from "@duckdb/node-api";
import type { Evaluation } from "@lp/ope";
import { measureLp } from "../command.ts";

const rows = Number(process.argv[2] ?? 30) * 1e6;
const [steps, episodes] = [5, 4];
const learners = rows / steps / episodes;
const folder = mkdtempSync(join(tmpdir(), "lp-"));
const file = join(folder, "decisions.parquet");

// The logger is uniform, and action a pays 1 with probability 0.2 (a + 1). The target gives the four
// actions 0.1, 0.2, 0.3 and 0.4, so it earns 0.6 a step against 0.5.
const trueGain = (0.1 * (1 - 0.95 ** steps)) / (1 - 0.95);
const perAction = [0, 1, 2, 3].map(
  (action) =>
    `${action + 1} / 10 as target_${action}, ${action + 1} / 5 + 0.6 * (${steps - 1} - step) as q_${action}`,
);

try {
  const instance = await DuckDBInstance.create();
  // Consecutive rows belong to different learners, so each learner is spread over the whole file.
  await (await instance.connect()).run(`copy (
    select 'learner-' || (i % ${learners}) as student_id, i // ${learners} % ${episodes} as episode,
      ${steps - 1} - i // ${learners * episodes} as step, (hash(i) % 4)::int as action, 0.25::double as propensity,
      (hash(i::varchar) % 5 <= action)::int as reward, ${perAction}
    from range(${rows}) as numbers(i)) to '${file.replaceAll("'", "''")}'`);
  instance.closeSync();

  const { result, seconds, gigabytes } = measureLp<Evaluation>("evaluate", file);
  const { value, lower, upper } = result.improvement;
  console.log(
    `${rows / 1e6} million decisions, ${(statSync(file).size / 1e6).toFixed(0)} MB of Parquet`,
  );
  console.log(`${seconds.toFixed(1)} s, peak memory ${gigabytes.toFixed(2)} GB`);
  console.log(
    `improvement ${value?.toFixed(4)} [${lower?.toFixed(4)}, ${upper?.toFixed(4)}], true ${trueGain.toFixed(4)}`,
  );
} finally {
  rmSync(folder, { recursive: true });
}
