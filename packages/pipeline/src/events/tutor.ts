import {
  type CatalogItem,
  type Choice,
  type LearningEvent,
  LpError,
  type Policy,
  type Random,
  type Tutor,
} from "@lp/core";
import {
  type ItemChoice,
  type LearnerMemory,
  LiveEncoder,
  type Occasion,
  type Situation,
  stateFeatures,
} from "@lp/encoding";
import type { EventModel } from "./prepare.ts";

/** One learner who is waiting for a decision. */
export interface TutorRequest extends Occasion {
  memory: LearnerMemory;
}

/** What a tutor decided for one learner. */
export interface TutorDecision {
  /** The state and mask, and the means to list or draw the items of any action. */
  situation: Situation;
  /** `[actions]`; all zeros where every action is masked. */
  probabilities: Float32Array;
  /** What was drawn. Left out where every action is masked. */
  chosen?: {
    action: string;
    /** The probability of `action`: the value to log as `propensity`. */
    propensity: number;
    /** With its probability given the action. Left out where the actions are the platform's own. */
    item?: ItemChoice;
  };
}

/** A policy at work on live learners. */
export interface EventTutor extends Tutor<LearnerMemory> {
  readonly encoder: LiveEncoder;
  /** Like `choose`, but with the probabilities, and with each learner's course and allowed items. */
  decide(requests: readonly TutorRequest[], random: Random): Promise<TutorDecision[]>;
}

/**
 * Puts a policy over the model's states to work on live learners. With a `catalog`, only its items
 * are served. One that is newer than the model gets the difficulty that its skill and listing suggest.
 */
export function createTutor(
  model: EventModel,
  policy: Policy,
  { catalog }: { catalog?: readonly CatalogItem[] } = {},
): EventTutor {
  const encoder = new LiveEncoder(model.encoder, catalog);
  const { actions } = model.encoder;

  async function decide(
    requests: readonly TutorRequest[],
    random: Random,
  ): Promise<TutorDecision[]> {
    const rows = requests.length;
    const situations = requests.map((request) => encoder.situation(request.memory, request));
    const state = new Float32Array(rows * stateFeatures.length);
    const mask = new Uint8Array(rows * actions.length);
    for (const [row, situation] of situations.entries()) {
      state.set(situation.state, row * stateFeatures.length);
      mask.set(situation.mask, row * actions.length);
    }
    const table = rows > 0 ? await policy.probabilities({ rows, state, mask }) : state;
    return situations.map((situation, row) => {
      const probabilities = table.subarray(row * actions.length, (row + 1) * actions.length);
      const action = random.categorical(probabilities);
      if (action < 0) return { situation, probabilities };
      if (!situation.mask[action]) {
        throw new LpError(
          `The policy chose "${actions[action]}", which is masked. Give masked actions probability 0.`,
        );
      }
      const item = situation.drawItem(action, random);
      const chosen = { action: actions[action], propensity: probabilities[action], item };
      return { situation, probabilities, chosen };
    });
  }

  return {
    encoder,
    decide,
    recall: (history: readonly LearningEvent[]): LearnerMemory => encoder.recall(history),
    observe(memory: LearnerMemory, event: LearningEvent): void {
      encoder.observe(memory, event);
    },
    async choose(memories, times, random): Promise<Choice[]> {
      const requests = memories.map((memory, index) => ({ memory, time: times[index] }));
      return (await decide(requests, random)).map(({ chosen }) => {
        if (!chosen) {
          throw new LpError(
            "No logged action has an item for this learner. Add items, or call decide and handle this case.",
          );
        }
        const { action, item } = chosen;
        return item ? { item: item.item, eventType: item.eventType } : { action };
      });
    },
  };
}
