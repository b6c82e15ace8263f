/** The twelve actions: three content moves × three difficulty shifts, then three scaffolds. */
export const actionNames = [
  "same_skill_easier",
  "same_skill_same",
  "same_skill_harder",
  "review_easier",
  "review_same",
  "review_harder",
  "new_skill_easier",
  "new_skill_same",
  "new_skill_harder",
  "hinted_item",
  "worked_example",
  "instruction",
] as const;

export const moves = { same: 0, review: 1, new: 2 } as const;
export const firstScaffold = 9;

/**
 * What an event is. The first four are ways in which a platform presents an item. A `hint` is the
 * learner's own request, and `other` activity only shows that they are still there.
 */
export const eventKinds = [
  "attempt",
  "hinted_item",
  "worked_example",
  "instruction",
  "hint",
  "other",
] as const;
/** One of {@link eventKinds}. */
export type EventKind = (typeof eventKinds)[number];
export const kinds = { attempt: 0, hinted: 1, example: 2, instruction: 3, hint: 4, other: 5 };

const synonyms: Record<EventKind, string> = {
  attempt: "answer question quiz exercise practice problem assessment response test",
  hinted_item: "hinted hinted_attempt scaffolded_item",
  worked_example: "example worked_solution",
  instruction: "lesson lecture video reading study tutorial explanation",
  hint: "hint_request hint_requested request_hint help help_request",
  other: "",
};
const kindByWord = new Map(
  eventKinds.flatMap((kind) => [kind, ...synonyms[kind].split(" ")].map((word) => [word, kind])),
).set("", "attempt");

/** The kind that a common word for an event or content type stands for, in any spelling. */
export function kindOfWord(word: string): EventKind | undefined {
  const spaced = word.trim().replace(/([a-z])([A-Z])/g, "$1 $2");
  return kindByWord.get(spaced.toLowerCase().replace(/[\s-]+/g, "_"));
}

/** Items fall into this many levels of difficulty. A shift is a change of level. */
export const levelCount = 7;
export const middleLevel = 3;

/** One bit for each level that is easier (0) than `from`, the same (1), or harder (2). */
export function levelsOfShift(shift: number, from: number): number {
  if (shift === 1) return 1 << from;
  return shift === 0 ? (1 << from) - 1 : (1 << levelCount) - (2 << from);
}

/** The kind of event in which a platform carries out `action`. */
export function kindOfAction(action: number): number {
  return Math.max(kinds.attempt, action - firstScaffold + 1);
}
