import type { Random } from "@lp/core";
import { type Choice, choose, lookAhead } from "./choose.ts";
import { RequestError } from "./errors.ts";
import type { Reading } from "./guardrails/rules.ts";
import type { Decision } from "./messages.ts";
import type { Course } from "./policies/course.ts";
import type { Occasion } from "./policies/policy.ts";
import type { Member } from "./roster.ts";

/** What every decision of one recommender shares. */
export interface Setting {
  course: Course;
  fallback: Member;
  onReading(version: string, reading: Reading): void;
  onFault(error: Error): undefined;
}

export interface Question extends Pick<Decision, "decisionId" | "learner"> {
  occasion: Occasion;
  /** The member that chooses, and then any in shadow, each with its memory of the learner. */
  members: readonly Member[];
  memories: readonly unknown[];
  steps?: number;
}

/** Makes a whole decision. Where a model fails or has nothing to offer, the heuristic chooses. */
export async function decide(
  { course, fallback, onReading, onFault }: Setting,
  { decisionId, learner, occasion, members, memories, steps }: Question,
  random: Random,
): Promise<{ decision: Decision; skills: readonly string[]; ownMove: boolean }> {
  async function ask(member: Member, memory?: unknown): Promise<Choice | undefined> {
    const choice = await choose(course, member, { learner, memory, occasion }, random);
    if (choice?.reading) onReading(member.version, choice.reading);
    return choice;
  }
  const own = await ask(members[0], memories[0]).catch(onFault);
  const choice = own ?? (await ask(fallback));
  if (!choice) {
    throw new RequestError(
      "blocked",
      "No allowed item is open to this learner, as each is locked by a prerequisite or none was listed. Allow more items.",
    );
  }
  const shadow = members[1] && (await ask(members[1], memories[1]).catch(onFault))?.decision;
  const { title, skills } =
    course.catalog[course.curriculum.itemNumbers.get(choice.decision.item) as number];
  const decision = {
    decisionId,
    learner,
    time: occasion.time,
    ...choice.decision,
    title,
    fallback: !own,
    shadow: shadow && {
      policy: shadow.policy,
      item: shadow.item,
      eventType: shadow.eventType,
      propensity: shadow.propensity,
    },
    ...(steps && (await lookAhead(course, choice, occasion, steps))),
    goal: occasion.goal?.slice(),
    allowed: occasion.allowed?.slice(),
    course: occasion.course,
  };
  return { decision, skills, ownMove: choice.proposal.rule === "moves" };
}
