/**
 * `pnpm bench cql-step [all]`: a CQL training step and one action, beside tuned PyTorch on as many
 * threads. With `all`, also at sizes that nothing was tuned for.
 */
import { useBackend } from "@lp/tensor";
import { beside, torchCql } from "../tensors/compare.ts";
import { type CqlSizes, paperSizes, timeCql } from "../tensors/cql.ts";
import { time } from "../timing.ts";

const others: CqlSizes[] = [
  { batchSize: 64, members: 2, stateSize: 5, hidden: 32, actions: 7 },
  { batchSize: 300, members: 3, stateSize: 45, hidden: 100, actions: 300 },
  { batchSize: 1000, members: 5, stateSize: 19, hidden: 250, actions: 7 },
];

console.log((await useBackend("simd")).description);
const rows: Record<string, object> = {};
for (const sizes of process.argv[2] === "all" ? [paperSizes, ...others] : [paperSizes]) {
  const { milliseconds, policy } = await timeCql(sizes, 200);
  const batch = { rows: 1, state: new Float32Array(sizes.stateSize).map((_, at) => Math.sin(at)) };
  const thousandActions = await time(async () => {
    for (let call = 0; call < 1000; call++) await policy.probabilities(batch);
  });
  policy.dispose();
  const peer = torchCql(sizes);
  const name = `${sizes.members} × ${sizes.stateSize}→${sizes.hidden}→${sizes.hidden}→${sizes.actions}`;
  rows[`${name}, step of ${sizes.batchSize}`] = beside(milliseconds, peer.step);
  rows[`${name}, one action`] = beside(thousandActions / 1000, peer.action);
}
console.table(rows);
