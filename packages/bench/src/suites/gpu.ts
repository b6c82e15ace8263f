/**
 * `pnpm bench gpu`: the parity suite on simd and WebGPU, then CQL and GRU steps on both, at the
 * usual batch and at 16 times it, beside PyTorch on CUDA where there is one. It fails if parity does.
 */
import { spawnSync } from "node:child_process";
import { useBackend } from "@lp/tensor";
import { checkParity, tolerance } from "../parity/suite.ts";
import { torchCql, torchGru } from "../tensors/compare.ts";
import { paperSizes as cqlSizes, timeCql } from "../tensors/cql.ts";
import { paperSizes as gruSizes, timeGru } from "../tensors/gru.ts";

let software = false;
for (const backend of ["simd", "webgpu"] as const) {
  const { description, differences, perStep } = await checkParity(backend);
  const failed = Object.keys(differences).filter((name) => !(differences[name] < tolerance));
  const worst = Math.max(...Object.values(differences)).toExponential(1);
  console.log(
    `${description}: ${failed.length > 0 ? `FAILED ${failed.join("; ")}` : "agrees with cpu"} (largest difference ${worst}).`,
  );
  if (failed.length > 0) process.exitCode = 1;
  if (backend === "webgpu") console.table(perStep);
  software = description.includes("software adapter");
}

const cuda =
  spawnSync(process.env.LP_PYTHON ?? "python3", [
    "-c",
    "import torch; assert torch.cuda.is_available()",
  ]).status === 0;
if (!cuda)
  console.log("No PyTorch with CUDA was found; LP_PYTHON names an interpreter that has it.");
if (software)
  console.log(
    "A software adapter is too slow for the real sizes, so these are tiny and say nothing of a GPU.",
  );

const rows: Record<string, Record<string, number>> = {};
for (const scale of software ? [1] : [1, 16]) {
  const cql = software
    ? { ...cqlSizes, batchSize: 8, members: 1, hidden: 8 }
    : { ...cqlSizes, batchSize: scale * cqlSizes.batchSize };
  const gru = software
    ? { ...gruSizes, batch: 2, inputs: 8, hidden: 8 }
    : { ...gruSizes, batch: scale * gruSizes.batch };
  const note = (column: string, cqlTime: number, gruTime: number): void => {
    for (const [row, value] of [
      [`CQL, batch ${cql.batchSize}`, cqlTime],
      [`GRU, batch ${gru.batch}`, gruTime],
    ] as const) {
      rows[row] = { ...rows[row], [`${column} (ms)`]: Number(value.toPrecision(3)) };
    }
  };
  for (const backend of ["simd", "webgpu"] as const) {
    await useBackend(backend);
    const { milliseconds, policy } = await timeCql(cql, software ? 26 : 150);
    policy.dispose();
    note(backend, milliseconds, await timeGru(gru, software ? 2 : 20, 5));
  }
  if (cuda) note("PyTorch on CUDA", torchCql(cql, "cuda").step, torchGru(gru, "cuda").step);
}
console.table(rows);
