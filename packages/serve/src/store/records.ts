import { skillSeparator } from "@lp/core";
import {
  type Compilable,
  type CompiledQuery,
  type Kysely,
  type QueryResult,
  type SelectQueryBuilder,
  sql,
} from "kysely";
import type { Decision, Outcome, StoredDecision } from "../messages.ts";
import type { Connection } from "./connect.ts";
import { type EventRow, eventOf, inOrder, type ServedEvent } from "./events.ts";
import type { Tables } from "./schema.ts";

/** What is kept of a decision beside the answer itself. */
export interface Provenance {
  rollout: number;
  skills: readonly string[];
  /** Whether its action is one of the server's own moves. */
  ownMove: boolean;
}

type Joined = Tables & { d: Tables["lp_decisions"]; o: Tables["lp_outcomes"] };

const pageSize = 5000;

/** Decisions and outcomes. Every change is one statement, which is durable once it resolves. */
export class Records {
  private readonly database: Kysely<Tables>;
  private readonly compiled = new Map<string, CompiledQuery>();
  private readonly events: SelectQueryBuilder<Joined, "d" | "o", EventRow>;

  constructor(private readonly connection: Connection) {
    this.database = connection.database;
    // biome-ignore format: one line for each table
    this.events = this.database
      .selectFrom("lp_outcomes as o")
      .innerJoin("lp_decisions as d", "d.id", "o.decision")
      .select(["o.learner", "o.sequence", "o.body"])
      .select(["id", "time", "policy", "rollout", "item", "skills", "event_type", "course"])
      .select(["item_propensity", "action", "propensity"])
      .orderBy("o.learner")
      .orderBy("o.sequence");
  }

  /** Returns false, and changes nothing, if the id is taken. */
  async addDecision(
    decision: Decision,
    { rollout, skills, ownMove }: Provenance,
  ): Promise<boolean> {
    const row = {
      id: decision.decisionId,
      learner: decision.learner,
      time: decision.time,
      policy: decision.policy,
      rollout,
      item: decision.item,
      skills: skills.join(skillSeparator),
      event_type: decision.eventType,
      course: decision.course ?? null,
      item_propensity: decision.propensity,
      action: (ownMove && decision.action) || null,
      propensity: (ownMove && decision.actionPropensity) || null,
      body: JSON.stringify(decision),
    };
    const { numAffectedRows } = await this.reuse("addDecision", Object.values(row), () =>
      this.database
        .insertInto("lp_decisions")
        .values(row)
        .onConflict((conflict) => conflict.doNothing()),
    );
    return Boolean(numAffectedRows);
  }

  /**
   * Returns false, and changes nothing, if there is no such decision, if it has an outcome, or if
   * another outcome of the same learner took the next place first.
   */
  async addOutcome(decisionId: string, outcome: Outcome, received: number): Promise<boolean> {
    const body = JSON.stringify(outcome);
    const { numAffectedRows } = await this.reuse("addOutcome", [received, body, decisionId], () => {
      const next = sql<number>`(select coalesce(max(sequence), 0) + 1 from lp_outcomes
        where learner = lp_decisions.learner)`;
      const row = this.database
        .selectFrom("lp_decisions")
        .select(["id", "learner", next.as("sequence")])
        .select([sql.val(received).as("received"), sql.val(body).as("body")])
        .where("id", "=", decisionId);
      return this.database
        .insertInto("lp_outcomes")
        .columns(["decision", "learner", "sequence", "received", "body"])
        .expression(row)
        .onConflict((conflict) => conflict.doNothing());
    });
    return Boolean(numAffectedRows);
  }

  async decision(id: string): Promise<StoredDecision | undefined> {
    return (await this.decisionsWhere("d.id", id))[0];
  }

  /** All that is stored about a learner, oldest first. */
  exportLearner(learner: string): Promise<StoredDecision[]> {
    return this.decisionsWhere("d.learner", learner);
  }

  /** Deletes all that is stored about a learner, and says how many decisions that was. */
  async eraseLearner(learner: string): Promise<number> {
    const { numDeletedRows } = await this.database
      .deleteFrom("lp_decisions")
      .where("learner", "=", learner)
      .executeTakeFirstOrThrow();
    await this.connection.scrub();
    return Number(numDeletedRows);
  }

  /** A learner's events from place `from` on, in order of arrival. */
  async arrivals(learner: string, from = 1): Promise<ServedEvent[]> {
    const { rows } = await this.reuse("arrivals", [learner, from], () =>
      this.events.where("o.learner", "=", learner).where("o.sequence", ">=", from),
    );
    return rows.map(eventOf);
  }

  /** Each learner's events, oldest first. It reads a page at a time, and holds no lock. */
  async *histories(): AsyncGenerator<ServedEvent[]> {
    let history: ServedEvent[] = [];
    for (let more = true; more; ) {
      const { learner = "", sequence = 0 } = history.at(-1) ?? {};
      const rows = await this.events
        .where(sql<boolean>`(o.learner, o.sequence) > (${learner}, ${sequence})`)
        .limit(pageSize)
        .execute();
      more = rows.length === pageSize;
      for (const row of rows) {
        if (history.length > 0 && history[0].learner !== row.learner) {
          yield inOrder(history);
          history = [];
        }
        history.push(eventOf(row));
      }
    }
    if (history.length > 0) yield inOrder(history);
  }

  /** The first of `policies` that has a decision with an outcome. */
  async latestWithOutcomes(policies: readonly string[]): Promise<string | undefined> {
    for (const policy of policies) {
      const query = this.events.clearOrderBy().where("policy", "=", policy).limit(1);
      if (await query.executeTakeFirst()) return policy;
    }
    return undefined;
  }

  /** When each learner was first served at or after a revision of the rollout. */
  async firstServed(rollout: number): Promise<Map<string, number>> {
    const rows = await this.database
      .selectFrom("lp_decisions")
      .select(({ fn }) => ["learner", fn.min("time").as("time")])
      .where("rollout", ">=", rollout)
      .groupBy("learner")
      .execute();
    return new Map(rows.map(({ learner, time }) => [learner, time]));
  }

  /** A policy's decisions that have no outcome: how many, and the `limit` latest. */
  async unanswered(policy: string, limit: number): Promise<{ count: number; latest: Decision[] }> {
    const query = this.database
      .selectFrom("lp_decisions as d")
      .leftJoin("lp_outcomes as o", "o.decision", "d.id")
      .where("policy", "=", policy)
      .where("o.decision", "is", null);
    const [{ count }] = await query.select(({ fn }) => fn.countAll().as("count")).execute();
    const rows =
      limit > 0 ? await query.select("d.body").orderBy("time", "desc").limit(limit).execute() : [];
    return { count: Number(count), latest: rows.map(({ body }) => JSON.parse(body)) };
  }

  /** Compiles a query once, as that takes longer than to run it. `parameters` are in its order. */
  private reuse<Row>(
    name: string,
    parameters: unknown[],
    build: () => Compilable<Row>,
  ): Promise<QueryResult<Row>> {
    const query = this.compiled.get(name) ?? build().compile();
    this.compiled.set(name, query);
    return this.database.executeQuery({ ...query, parameters } as CompiledQuery<Row>);
  }

  private async decisionsWhere(
    key: "d.id" | "d.learner",
    value: string,
  ): Promise<StoredDecision[]> {
    const { rows } = await this.reuse(key, [value], () =>
      this.database
        .selectFrom("lp_decisions as d")
        .leftJoin("lp_outcomes as o", "o.decision", "d.id")
        .select(["d.body as decision", "o.body as outcome", "received"])
        .where(key, "=", value)
        .orderBy("time")
        .orderBy("sequence"),
    );
    return rows.map((row) => ({
      ...JSON.parse(row.decision),
      outcome: JSON.parse(row.outcome ?? "null"),
      received: row.received ?? undefined,
    }));
  }
}
