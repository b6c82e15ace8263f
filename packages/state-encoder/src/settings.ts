import { checkNumber, OptionError, withDefaults } from "@lp/core";

/** The network's sizes, and the parts that the paper's ablations switch off. */
export interface Architecture {
  /** The latest hidden states that attention reads. @defaultValue 12 */
  window: number;
  /** @defaultValue 128 */
  stateSize: number;
  /** Of a resource's embedding. @defaultValue 64 */
  resourceSize: number;
  /** `pooled` is the light encoder of eq. 4, with no recurrence. @defaultValue "gru" */
  sequence: "gru" | "pooled";
  /** Eq. 12. Without it, the state is the latest hidden state. @defaultValue true */
  attention: boolean;
  /** Whether mastery is fed into the state, as in eq. 10. @defaultValue true */
  knowledge: boolean;
  /** Whether feedback is fed into the state, as in eqs. 10 and 22. @defaultValue true */
  feedback: boolean;
}

/** How long, and how hard, the network is trained. */
export interface Training {
  /** Passes over the log. The weights that did best on validation learners are kept. @defaultValue 3 */
  epochs: number;
  /** The fewest gradient steps, however short the log. @defaultValue 120 */
  minSteps: number;
  /** The most, which prevails over the other two. @defaultValue 1,500 */
  maxSteps: number;
  /** Learners in each step, each with `window` events. @defaultValue 64 */
  batchSize: number;
  /** At the start; it falls to 0. @defaultValue 0.003 */
  learningRate: number;
  /** @defaultValue 0.3 */
  weightDecay: number;
  /** Gradient steps for the transition of eq. 8, which only `anticipate` uses. @defaultValue 100 */
  transitionSteps: number;
  /** @defaultValue 1 */
  seed: number;
}

/** Fills in the default architecture, and checks it. */
export function architectureOf(options: Partial<Architecture>): Architecture {
  const { window, stateSize, resourceSize, sequence, attention, knowledge, feedback } =
    withDefaults<Architecture>(
      {
        window: 12,
        stateSize: 128,
        resourceSize: 64,
        sequence: "gru",
        attention: true,
        knowledge: true,
        feedback: true,
      },
      options,
    );
  checkNumber("window", window, { min: 1, max: 256, integer: true });
  checkNumber("stateSize", stateSize, { min: 1, max: 2048, integer: true });
  checkNumber("resourceSize", resourceSize, { min: 1, max: 2048, integer: true });
  if (sequence !== "gru" && sequence !== "pooled") {
    throw new OptionError(`sequence must be "gru" or "pooled"; got ${JSON.stringify(sequence)}.`);
  }
  return { window, stateSize, resourceSize, sequence, attention, knowledge, feedback };
}

/** Fills in the default settings of training, and checks them. */
export function trainingOf(options: Partial<Training>): Training {
  const training = withDefaults<Training>(
    {
      epochs: 3,
      minSteps: 120,
      maxSteps: 1500,
      batchSize: 64,
      learningRate: 0.003,
      weightDecay: 0.3,
      transitionSteps: 100,
      seed: 1,
    },
    options,
  );
  checkNumber("epochs", training.epochs, { min: 0 });
  checkNumber("minSteps", training.minSteps, { min: 0, integer: true });
  checkNumber("maxSteps", training.maxSteps, { min: 0, integer: true });
  checkNumber("batchSize", training.batchSize, { min: 1, max: 4096, integer: true });
  checkNumber("learningRate", training.learningRate, { above: 0 });
  checkNumber("weightDecay", training.weightDecay, { min: 0 });
  checkNumber("transitionSteps", training.transitionSteps, { min: 0, integer: true });
  return training;
}
