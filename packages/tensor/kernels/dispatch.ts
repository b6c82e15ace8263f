import { Kernel } from "../src/simd/codes";
import { AdamJob, adam } from "./adam";
import { ChoicesJob, logSoftmax, logSoftmaxGradient, pick, pickGradient } from "./choices";
import { GruGradientJob, GruJob, gru, gruGradient } from "./gru";
import { MapJob, map } from "./map";
import { MatMulJob, matMul } from "./matmul";
import { PackJob, packPanels } from "./pack";
import { ReduceJob, reduce } from "./reduce";
import { dotRows, gatherRows, RowsJob, scatterRows, sumRows } from "./rows";

/** A command is its kernel, its number of tasks (negated if too small to share), and its job. */
export function taskCount(command: usize): i32 {
  return load<i32>(command, 4);
}

export function runTask(command: usize, task: u32): void {
  const job = command + 8;
  const kernel = load<Kernel>(command);
  if (kernel === Kernel.Map) map(changetype<MapJob>(job), task);
  else if (kernel === Kernel.Reduce) reduce(changetype<ReduceJob>(job), task);
  else if (kernel === Kernel.MatMul) matMul(changetype<MatMulJob>(job), task);
  else if (kernel === Kernel.PackPanels) packPanels(changetype<PackJob>(job));
  else if (kernel === Kernel.Gru) gru(changetype<GruJob>(job), task);
  else if (kernel === Kernel.GruGradient) gruGradient(changetype<GruGradientJob>(job), task);
  else if (kernel === Kernel.GatherRows) gatherRows(changetype<RowsJob>(job), task);
  else if (kernel === Kernel.SumRows) sumRows(changetype<RowsJob>(job), task);
  else if (kernel === Kernel.DotRows) dotRows(changetype<RowsJob>(job), task);
  else if (kernel === Kernel.ScatterRows) scatterRows(changetype<RowsJob>(job), task);
  else if (kernel === Kernel.LogSoftmax) logSoftmax(changetype<ChoicesJob>(job), task);
  else if (kernel === Kernel.LogSoftmaxGradient)
    logSoftmaxGradient(changetype<ChoicesJob>(job), task);
  else if (kernel === Kernel.Pick) pick(changetype<ChoicesJob>(job), task);
  else if (kernel === Kernel.PickGradient) pickGradient(changetype<ChoicesJob>(job), task);
  else adam(changetype<AdamJob>(job), task);
}
