import { createHash, randomInt, randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { type CatalogItem, checkNumber, type Prerequisite, Random } from "@lp/core";
import { decide, type Setting } from "./decide.ts";
import { RequestError } from "./errors.ts";
import type { GuardrailOptions } from "./guardrails/guardrails.ts";
import { Learners } from "./learners.ts";
import {
  type Decision,
  type OutcomeRequest,
  outcomeRequest,
  parse,
  type Receipt,
  type RecommendRequest,
  recommendRequest,
  type StoredDecision,
} from "./messages.ts";
import { buildCourse, type Course, numberRequest } from "./policies/course.ts";
import type { Model } from "./policies/policy.ts";
import { chooseSyllabus } from "./policies/syllabus.ts";
import { Queues } from "./queues.ts";
import { startWith } from "./rollout/promote.ts";
import { onTrial } from "./rollout/state.ts";
import { Roster, type ServingState } from "./roster.ts";
import { measuresOf } from "./store/events.ts";
import type { Provenance } from "./store/records.ts";
import { Store } from "./store/store.ts";

/** What {@link Recommender.open} takes. */
export interface RecommenderOptions {
  /** A SQLite file, `:memory:`, or a `postgres://` URL. */
  store: string;
  /** The items to offer. @defaultValue the last catalog that the store was given, or else the model's items */
  catalog?: readonly CatalogItem[];
  /** @defaultValue none with a `catalog`, and otherwise those that come with the default one */
  prerequisites?: readonly Prerequisite[];
  /** Served to everyone, as a recorded override, unless the last start named it too. */
  model?: Model;
  guardrails?: GuardrailOptions;
  /** How many learners' states are kept in memory. @defaultValue 10000, or fewer beyond 1000 skills */
  cachedLearners?: number;
  /** Makes the draws repeatable. @defaultValue none */
  seed?: number;
  /** Milliseconds since 1970. @defaultValue Date.now */
  clock?: () => number;
  /** Told of changes and faults, and never of a learner. */
  onNotice?: (message: string) => void;
}

const refreshEvery = 1000;
const allowedSkew = 5 * 60_000;
/** Neither models nor the roster may be entered twice at once. */
const [tensors, refreshing] = [Symbol(), Symbol()];

/** Recommends, records what came of it, and follows the store's rollout without a restart. */
export class Recommender {
  private readonly roster: Roster;
  private readonly learners: Learners;
  /** By learner, and by the two keys above. */
  private readonly queues = new Queues<string | symbol>();
  private readonly setting: Setting;
  private readonly clock: () => number;
  private timer?: NodeJS.Timeout;
  private lastFault?: string;

  private constructor(
    readonly store: Store,
    private readonly course: Course,
    private readonly options: RecommenderOptions,
  ) {
    // A learner's state grows with the number of skills.
    const fitting = Math.min(10_000, Math.ceil(1e7 / course.curriculum.graph.skills.length));
    const { cachedLearners = fitting, seed = 0, clock = Date.now } = options;
    checkNumber("cachedLearners", cachedLearners, { integer: true, min: 1 });
    checkNumber("seed", seed, { integer: true });
    this.clock = clock;
    this.roster = new Roster(store.registry, course, options);
    this.learners = new Learners(store.records, course, cachedLearners);
    const onFault = (error: Error): undefined => this.report(error);
    this.setting = {
      course,
      fallback: this.roster.fallback,
      onReading: (version, reading) =>
        store.registry.addReading(version, reading, clock()).catch(onFault),
      onFault,
    };
  }

  /** Opens or creates the store, and loads the policies that its rollout names. */
  static async open(options: RecommenderOptions): Promise<Recommender> {
    const store = await Store.open(options.store);
    try {
      const syllabus = await chooseSyllabus(options, await store.registry.syllabus());
      const course = buildCourse(syllabus.catalog, syllabus.prerequisites, options.onNotice);
      const recommender = new Recommender(store, course, options);
      if (options.model) await startWith(store, course, options.model, options);
      await store.registry.addSyllabus(syllabus, recommender.clock());
      await recommender.refresh();
      const refresh = (): unknown =>
        recommender.refresh().catch((error) => recommender.report(error));
      recommender.timer = setInterval(refresh, refreshEvery).unref();
      return recommender;
    } catch (error) {
      await store.close();
      throw error;
    }
  }

  /** The rollout that is in force here, and its policies' guardrails. */
  get state(): ServingState {
    return this.roster.state;
  }

  /** Chooses a learner's next item. The decision is on disk before it is returned. */
  async recommend(input: RecommendRequest): Promise<Decision> {
    const request = parse(recommendRequest, input);
    const { learner, requestId } = request;
    const decisionId =
      requestId === undefined
        ? `${Date.now().toString(36)}-${randomUUID()}` // In order of time, which keeps the index compact.
        : createHash("sha256").update(`${learner}\0${requestId}`).digest("hex").slice(0, 40);
    const stored = async (): Promise<Decision> => {
      const { outcome: _, received: __, ...decision } = await this.decision(decisionId);
      return decision;
    };
    if (requestId !== undefined && (await this.store.records.decision(decisionId))) return stored();
    const [decision, provenance] = await this.queues.run(learner, () =>
      this.decide(decisionId, request),
    );
    return (await this.store.records.addDecision(decision, provenance)) ? decision : stored();
  }

  /** Records what came of a decision. A repeat changes nothing, and a contradiction is refused. */
  async record(input: OutcomeRequest): Promise<Receipt> {
    const { decisionId, ...outcome } = parse(outcomeRequest, input);
    while (!(await this.store.records.addOutcome(decisionId, outcome, this.clock()))) {
      const first = (await this.decision(decisionId)).outcome;
      if (first === null) continue;
      if (isDeepStrictEqual(measuresOf(first), measuresOf(outcome)))
        return { decisionId, status: "duplicate" };
      throw new RequestError(
        "conflict",
        "This decision already has a different outcome, which stands. Ask for a new decision for a new attempt.",
      );
    }
    return { decisionId, status: "recorded" };
  }

  /** A stored decision, with its outcome if that has come. */
  async decision(id: string): Promise<StoredDecision> {
    const found = /^[\w-]+$/.test(id) && (await this.store.records.decision(id));
    if (found) return found;
    throw new RequestError(
      "not-found",
      "There is no such decision. Send a decisionId that recommend returned.",
    );
  }

  /** Deletes all that is stored about a learner, and says how many decisions that was. */
  async erase(learner: string): Promise<number> {
    const decisions = await this.store.records.eraseLearner(learner);
    this.learners.forget(learner);
    return decisions;
  }

  /** Takes up changes to the rollout and the guardrails now. It happens by itself every second. */
  refresh(): Promise<void> {
    return this.queues.run(refreshing, async () => {
      const retired = await this.roster.refresh();
      if (retired.length === 0) return;
      void this.queues.drain().then(() => {
        for (const { policy } of retired) policy.dispose();
      });
    });
  }

  /** Lets the decisions under way finish, and closes the store. */
  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.queues.drain();
    for (const { policy } of this.roster.members) policy.dispose();
    await this.store.close();
  }

  private async decide(
    decisionId: string,
    request: ReturnType<typeof recommendRequest.parse>,
  ): Promise<[Decision, Provenance]> {
    const { learner, goal, allowed, course, steps, time: asked = this.clock() } = request;
    if (asked > this.clock() + allowedSkew) {
      throw new RequestError(
        "invalid",
        "time is in the future. Give milliseconds since 1970, or leave it out.",
      );
    }
    const numbered = numberRequest(this.course, request);
    const { rollout, serving, candidate } = this.roster.lineup;
    const members = candidate && onTrial(rollout, learner) ? [candidate] : [serving];
    if (candidate && rollout.candidate?.share === 0) members.push(candidate);
    const state = await this.learners.current(learner, members);
    const { progress, memories } = state;
    const time = Math.max(asked, progress.time);
    const occasion = { progress, time, course, goal, allowed, numbered };
    // With a seed, a draw depends on the learner's own past, and not on the order of requests.
    const seed = this.options.seed ?? randomInt(2 ** 47);
    const random = Random.fromSeed(seed, `${progress.events} ${state.draws++} ${learner}`);
    const question = { decisionId, learner, occasion, members, memories, steps };
    const { decision, ...facts } = await this.queues.run(tensors, () =>
      decide(this.setting, question, random),
    );
    return [decision, { ...facts, rollout: rollout.revision }];
  }

  /** A fault that requests outlive is told once, and not for each of them. */
  private report({ message }: Error): undefined {
    if (message !== this.lastFault) this.options.onNotice?.(message);
    this.lastFault = message;
    return undefined;
  }
}
