import { isLpError, percent } from "@lp/core";
import { type GuardrailOptions, Guardrails } from "./guardrails/guardrails.ts";
import type { Reading } from "./guardrails/rules.ts";
import { coldStartPolicy } from "./policies/cold-start.ts";
import type { Course } from "./policies/course.ts";
import { loadPolicy } from "./policies/load.ts";
import type { ServingPolicy } from "./policies/policy.ts";
import { coldStart, firstRollout, type Rollout } from "./rollout/state.ts";
import type { Registry } from "./store/registry.ts";

/** A version that is loaded, with its own guardrails. */
export interface Member {
  version: string;
  /** Tells two loadings of one version apart, since a learner's memory belongs to one. */
  serial: number;
  policy: ServingPolicy;
  guardrails: Guardrails;
}

interface Lineup {
  rollout: Rollout;
  serving: Member;
  candidate?: Member;
}

/** What an instance is serving now. */
export interface ServingState {
  rollout: Rollout;
  /** The serving policy, and then any candidate. */
  policies: { version: string; share: number; reading: Reading }[];
  /** Why `rollout` is not the store's latest revision. */
  problem?: string;
}

const revisionsToTry = 50;

/** Follows the store's rollout. A revision that cannot be loaded leaves the last good one serving. */
export class Roster {
  lineup: Lineup;
  readonly fallback: Member;
  private problem?: string;
  private seen = 0;
  private serials = 0;

  constructor(
    private readonly registry: Registry,
    private readonly course: Course,
    private readonly options: { guardrails?: GuardrailOptions; onNotice?: (text: string) => void },
  ) {
    this.fallback = this.enlist(coldStart, coldStartPolicy(course));
    this.lineup = { rollout: firstRollout, serving: this.fallback };
  }

  get members(): Member[] {
    const { serving, candidate } = this.lineup;
    return candidate ? [serving, candidate] : [serving];
  }

  get state(): ServingState {
    const { rollout } = this.lineup;
    const share = rollout.candidate?.share ?? 0;
    const policies = this.members.map(({ version, guardrails: { reading } }, place) => ({
      version,
      share: place === 0 ? 1 - share : share,
      reading,
    }));
    return { rollout, policies, problem: this.problem };
  }

  /** Catches up with the store, and returns the members that are no longer needed. */
  async refresh(): Promise<Member[]> {
    const before = this.members;
    if ((await this.registry.rollout()).revision !== this.seen) await this.follow();
    for (const { version, guardrails } of this.members) {
      const [latest] = await this.registry.readings(version, 1);
      if (latest && latest.number >= guardrails.reading.number) guardrails.reading = latest;
    }
    return before.filter((member) => !this.members.includes(member));
  }

  private async follow(): Promise<void> {
    const history = await this.registry.history(revisionsToTry);
    let problem: string | undefined;
    for (const rollout of history) {
      if (rollout.revision <= this.lineup.rollout.revision) break;
      try {
        this.lineup = await this.load(rollout);
        break;
      } catch (error) {
        if (!isLpError(error)) throw error; // The store failed, so the next refresh tries again.
        problem ??= `Revision ${rollout.revision} is refused. ${error.message}`;
      }
    }
    this.seen = history[0]?.revision ?? 0;
    this.problem = problem;
    const { serving, candidate, revision } = this.lineup.rollout;
    const beside = candidate
      ? `, with ${candidate.version} ${candidate.share > 0 ? `on trial for ${percent(candidate.share, 1)} of learners` : "in shadow"}`
      : "";
    if (problem) this.options.onNotice?.(problem);
    this.options.onNotice?.(`Revision ${revision}: serving ${serving}${beside}.`);
  }

  private async load(rollout: Rollout): Promise<Lineup> {
    const loaded = [this.fallback, ...this.members];
    const serving = await this.member(rollout.serving, loaded);
    try {
      const candidate = rollout.candidate && (await this.member(rollout.candidate.version, loaded));
      return { rollout, serving, candidate };
    } catch (error) {
      if (!loaded.includes(serving)) serving.policy.dispose();
      throw error;
    }
  }

  private async member(version: string, loaded: readonly Member[]): Promise<Member> {
    const known = loaded.find((member) => member.version === version);
    if (known) return known;
    return this.enlist(version, await loadPolicy(this.course, await this.registry.model(version)));
  }

  private enlist(version: string, policy: ServingPolicy): Member {
    const guardrails = new Guardrails({ ordinary: policy.ordinary, ...this.options.guardrails });
    return { version, serial: this.serials++, policy, guardrails };
  }
}
