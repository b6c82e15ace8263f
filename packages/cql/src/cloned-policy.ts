import { LpError, type Policy, type StateBatch, sum } from "@lp/core";
import { expand, type Levels } from "./levels.ts";
import { Network, type SavedNetwork } from "./network.ts";

/** A {@link ClonedPolicy} as plain data and typed arrays. */
export interface SavedClone {
  network: SavedNetwork;
  levels: Levels;
  /** For each action, whether the log ever shows it. */
  logged: boolean[];
  temperature: number;
}

/** A calibrated copy of the logging policy. It never takes an action that the log never shows. */
export class ClonedPolicy implements Policy {
  private readonly network: Network;

  constructor(readonly saved: SavedClone) {
    this.network = new Network(saved.network.shape, saved.network.weights);
  }

  probabilities(batch: StateBatch): Promise<Float32Array> {
    return softmaxRows(this.network, batch, this.saved);
  }

  dispose(): void {
    this.network.dispose();
  }
}

/** No open action's probability falls to zero, which no importance ratio could divide by. */
const lowestLogit = -20;

/** `network`'s `[rows, actions]` probabilities, over the actions that are logged and available. */
export async function softmaxRows(
  network: Network,
  { rows, state, mask }: StateBatch,
  { levels, logged, temperature }: Omit<SavedClone, "network">,
): Promise<Float32Array> {
  const [inputs, { outputs }] = [levels.length, network.shape];
  if (state.length !== rows * inputs || (mask && mask.length !== rows * outputs)) {
    throw new LpError(
      `Expected ${rows} rows of ${inputs} features and, in any mask, ${outputs} actions; got ${state.length} features in all${mask ? ` and ${mask.length} flags` : ""}.`,
    );
  }
  if (!Number.isFinite(sum(state))) {
    throw new LpError(
      "A state has a feature that is not a finite number. Fill in what is missing.",
    );
  }
  const probabilities = new Float32Array(rows * outputs);
  await network.eachRow(expand(levels, state), rows, (row, logits, start) => {
    const first = row * outputs;
    const isOpen = (action: number): boolean => logged[action] && mask?.[first + action] !== 0;
    let highest = -Infinity;
    for (let action = 0; action < outputs; action++) {
      if (isOpen(action)) highest = Math.max(highest, logits[start + action]);
    }
    let total = 0;
    for (let action = 0; action < outputs; action++) {
      if (!isOpen(action)) continue;
      probabilities[first + action] = Math.exp(
        Math.max(lowestLogit, (logits[start + action] - highest) / temperature),
      );
      total += probabilities[first + action];
    }
    for (let action = 0; action < outputs && total > 0; action++)
      probabilities[first + action] /= total;
  });
  return probabilities;
}
