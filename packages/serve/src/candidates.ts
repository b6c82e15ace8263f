import type { Showing } from "./policies/policy.ts";

const mostCandidates = 50;

/**
 * The overall probability of the item that was drawn, Σ π(option) p(item | option) over `options`,
 * and a list of it and the likeliest others, likeliest first.
 */
export function listCandidates(
  drawn: Showing,
  options: readonly number[],
  probabilities: readonly number[],
  itemsOf: (option: number) => readonly Showing[],
): { chosen: Showing; candidates: Showing[] } {
  const candidates: Showing[] = [];
  for (const option of options) {
    if (probabilities[option] === 0) continue;
    const showings = itemsOf(option);
    // Only a lone option's list is long, and there nothing adds up, so its tail can go first.
    for (const showing of options.length === 1 ? likeliest(showings, drawn) : showings) {
      const { item, eventType } = showing;
      const probability = probabilities[option] * showing.probability;
      const known = candidates.find((other) => isSame(other, showing));
      if (known) known.probability = Math.min(1, known.probability + probability);
      else candidates.push({ item, eventType, probability });
    }
  }
  const chosen = candidates.find((other) => isSame(other, drawn)) as Showing;
  return { chosen, candidates: likeliest(candidates, chosen) };
}

function isSame(first: Showing, second: Showing): boolean {
  return first.item === second.item && first.eventType === second.eventType;
}

/** The likeliest of `showings` in order, and then `kept` if it is not among them. */
function likeliest(showings: readonly Showing[], kept: Showing): Showing[] {
  const top: Showing[] = [];
  for (const showing of showings) {
    let place = top.length;
    while (place > 0 && top[place - 1].probability < showing.probability) place--;
    if (place === mostCandidates) continue;
    top.splice(place, 0, showing);
    if (top.length > mostCandidates) top.pop();
  }
  return top.includes(kept) ? top : [...top, kept];
}
