/**
 * `pnpm bench gru-step [all]`: a training step of a GRU with attention, beside the same model in
 * PyTorch, and of the whole state encoder. With `all`, also at sizes that nothing was tuned for.
 */
import { useBackend } from "@lp/tensor";
import { beside, torchGru } from "../tensors/compare.ts";
import { type GruSizes, paperSizes, timeEncoder, timeGru } from "../tensors/gru.ts";

const others: GruSizes[] = [
  { batch: 7, steps: 100, inputs: 19, hidden: 50, attention: 9, outputs: 11 },
  { batch: 200, steps: 20, inputs: 70, hidden: 200, attention: 50, outputs: 300 },
];

console.log((await useBackend("simd")).description);
const rows: Record<string, object> = {};
for (const sizes of process.argv[2] === "all" ? [paperSizes, ...others] : [paperSizes]) {
  const name = `${sizes.inputs}→GRU ${sizes.hidden}→${sizes.outputs}, ${sizes.batch} × ${sizes.steps}`;
  rows[name] = beside(await timeGru(sizes, sizes.batch > 100 ? 3 : 20, 7), torchGru(sizes).step);
}
console.table(rows);
console.log(`The whole state encoder, 64 × 12: ${(await timeEncoder()).toFixed(1)} ms a step.`);
