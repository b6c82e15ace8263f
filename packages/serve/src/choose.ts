import type { Random } from "@lp/core";
import type { Reading } from "./guardrails/rules.ts";
import type { Decision } from "./messages.ts";
import { likelyItems } from "./policies/cold-start.ts";
import { type Course, isJump } from "./policies/course.ts";
import { checkProbabilities } from "./policies/load.ts";
import type { Occasion, Proposal, Showing } from "./policies/policy.ts";
import { inSession } from "./policies/progress.ts";
import type { Member } from "./roster.ts";

type Drawn = "item" | "eventType" | "propensity" | "reasons" | "policy" | "candidates";
type Described = "action" | "actionPropensity" | "actions" | "complete" | "guardrails";

export interface Choice {
  decision: Pick<Decision, Drawn | Described>;
  proposal: Proposal;
  /** The guardrails' new state, if this decision closed a window. */
  reading?: Reading;
}

const mostCandidates = 50;

/** Asks a member for its options, applies its guardrails, and draws an item. */
export async function choose(
  course: Course,
  { version, policy, guardrails }: Member,
  { learner, memory, occasion }: { learner: string; memory: unknown; occasion: Occasion },
  random: Random,
): Promise<Choice | undefined> {
  const proposal = await policy.propose(memory, occasion);
  if (!proposal) return undefined;
  checkProbabilities(proposal.probabilities);
  const { progress, time } = occasion;
  const listed: Showing[][] = [];
  const itemsOf = (option: number): Showing[] => {
    listed[option] ??= proposal.items(option);
    return listed[option];
  };
  const jumps = ({ item }: Showing): boolean =>
    isJump(course, progress.item, course.curriculum.itemNumbers.get(item) as number);
  const intent = {
    ...proposal,
    step: inSession(progress, time) ? progress.step : 0,
    jump: (option: number): number =>
      itemsOf(option).reduce((sum, showing) => sum + (jumps(showing) ? showing.probability : 0), 0),
  };
  const { active } = guardrails;
  const probabilities = guardrails.restrain(intent);
  const option = random.categorical(probabilities);
  const showings = itemsOf(option);
  const { item, eventType } = showings[random.categorical(showings.map((one) => one.probability))];

  // Several moves may lead to one item. A model's own actions never do, and may have hundreds each.
  const options = proposal.rule === "own" ? [option] : [...probabilities.keys()];
  const candidates = new Map<string, Showing>();
  for (const other of options.filter((one) => probabilities[one] > 0)) {
    for (const showing of itemsOf(other)) {
      const key = `${showing.eventType} ${showing.item}`;
      const sum =
        (candidates.get(key)?.probability ?? 0) + probabilities[other] * showing.probability;
      candidates.set(key, { ...showing, probability: Math.min(1, sum) });
    }
  }
  const chosen = candidates.get(`${eventType} ${item}`) as Showing;
  const { actions } = proposal;
  const decision = {
    item,
    eventType,
    propensity: chosen.probability,
    reasons: proposal.reasons(option, item),
    policy: version,
    action: actions?.[option],
    actionPropensity: actions && probabilities[option],
    actions:
      actions && Object.fromEntries(actions.map((name, place) => [name, probabilities[place]])),
    candidates: [...candidates.values()]
      .sort((a, b) => b.probability - a.probability)
      .filter((one, rank) => rank < mostCandidates || one === chosen),
    complete: proposal.complete,
    guardrails: active,
  };
  // A learner's first answers say more about the start of the course than about the learner.
  const features = progress.events < 5 ? {} : { ...progress.recent, ...proposal.features };
  return { decision, proposal, reading: guardrails.watch({ ...intent, learner, time, features }) };
}

/** The path that starts with a choice, and the mastery of each skill that is met or on it. */
export async function lookAhead(
  course: Course,
  { decision: { item, eventType }, proposal }: Choice,
  occasion: Occasion,
  steps: number,
): Promise<Pick<Decision, "path" | "mastery">> {
  const { items, itemNumbers, graph } = course.curriculum;
  const { progress, time, goal = [] } = occasion;
  const event = { learner: "", item, eventType, time, outcome: 1, completed: 1 };
  const outlook = (await proposal.outlook?.(event, steps - 1)) ?? {
    items: likelyItems(course, occasion, event, steps - 1),
    masteryOf: (skill: string): number => progress.mastery[graph.skillNumbers.get(skill) as number],
  };
  const path = [item, ...outlook.items].map((id) => items[itemNumbers.get(id) as number]);
  const met = Array.from(progress.practice.keys(), (skill) => graph.skills[skill]);
  const skills = new Set([...met, ...path.flatMap((step) => step.skills), ...goal]);
  return {
    path: path.map(({ id, title }) => ({ item: id, title })),
    mastery: [...skills].map((skill) => ({ skill, mastery: outlook.masteryOf(skill) })),
  };
}
