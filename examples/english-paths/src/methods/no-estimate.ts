import { mean } from "@lp/core";
import type { PathEncoder } from "@lp/pipeline";
import type { Memory, StateEncoder } from "@lp/state-encoder";

/**
 * An encoder with no estimate of knowledge. The rules of Table 3 need some number for each skill, so
 * they get the learner's plain share of right answers on it or, where there are none, overall.
 */
export function withoutEstimate(encoder: StateEncoder): PathEncoder {
  const { architecture, knowledge } = encoder;
  function average({ tally }: Memory, skill: number): number {
    const { right, wrong } = tally.skills.get(skill) ?? tally.all;
    return right + wrong > 0 ? right / (right + wrong) : 0.5;
  }
  return {
    architecture,
    knowledge,
    catalog: () => encoder.catalog(),
    embed: () => encoder.embed(),
    export: () => encoder.export(),
    recall: (history) => encoder.recall(history),
    observe: (memory, event) => encoder.observe(memory, event),
    forecast(memory, item) {
      const { skills } = knowledge.resources[item];
      const mastery = mean(skills.map((skill) => average(memory, skill)));
      return { success: mastery, mastery, learned: 0 };
    },
    async encode(memories, times) {
      const { state, mastery } = await encoder.encode(memories, times);
      const count = knowledge.skills.length;
      return {
        state,
        mastery: mastery.map((_, at) => average(memories[Math.floor(at / count)], at % count)),
      };
    },
  };
}
