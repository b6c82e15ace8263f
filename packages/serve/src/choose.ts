import type { Random } from "@lp/core";
import { listCandidates } from "./candidates.ts";
import type { Reading } from "./guardrails/rules.ts";
import type { Decision } from "./messages.ts";
import { likelyItems } from "./policies/cold-start.ts";
import { type Course, chanceOfJump } from "./policies/course.ts";
import { checkProbabilities } from "./policies/load.ts";
import type { Occasion, Proposal, Showing } from "./policies/policy.ts";
import type { Member } from "./roster.ts";
import { continues } from "./sessions.ts";

type Drawn = "item" | "eventType" | "propensity" | "reasons" | "policy" | "candidates";
type Described = "action" | "actionPropensity" | "actions" | "complete" | "guardrails";

export interface Choice {
  decision: Pick<Decision, Drawn | Described>;
  proposal: Proposal;
  /** The guardrails' new state, if this decision closed a window. */
  reading?: Reading;
}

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
  const intent = {
    probabilities: proposal.probabilities,
    behavior: proposal.behavior,
    pruned: proposal.pruned,
    step: continues(progress, occasion) ? progress.step : 0,
    jump: (option: number): number =>
      progress.item < 0 ? 0 : chanceOfJump(course, progress.item, itemsOf(option)),
  };
  const { active } = guardrails;
  const probabilities = guardrails.restrain(intent);
  const option = random.categorical(probabilities);
  const showings = itemsOf(option);
  const drawn = showings[random.categorical(showings.map((one) => one.probability))];
  // Several moves may lead to one item. A model's own actions never do, and may have thousands each.
  const options = proposal.rule === "own" ? [option] : [...probabilities.keys()];
  const { chosen, candidates } = listCandidates(drawn, options, probabilities, itemsOf);
  const { actions } = proposal;
  const decision = {
    item: chosen.item,
    eventType: chosen.eventType,
    propensity: chosen.probability,
    reasons: proposal.reasons(option, chosen.item),
    policy: version,
    action: actions?.[option],
    actionPropensity: actions && probabilities[option],
    actions: actions && byName(actions, probabilities),
    candidates,
    complete: proposal.complete,
    guardrails: active,
  };
  // A learner's first answers say more about the start of the course than about the learner.
  const features = progress.events < 5 ? {} : { ...progress.recent, ...proposal.features };
  const unrestrained = active.length === 0 ? option : undefined;
  const reading = guardrails.watch({ ...intent, learner, time, features, drawn: unrestrained });
  return { decision, proposal, reading };
}

function byName(names: readonly string[], values: readonly number[]): Record<string, number> {
  const named: Record<string, number> = {};
  for (let place = 0; place < names.length; place++) named[names[place]] = values[place];
  return named;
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
  const event = {
    learner: "",
    item,
    eventType,
    time,
    course: occasion.course,
    outcome: 1,
    completed: 1,
  };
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
