import { ModelError } from "@lp/core";
import type { Kysely } from "kysely";
import { RequestError } from "../errors.ts";
import type { Reading } from "../guardrails/rules.ts";
import type { Model } from "../policies/policy.ts";
import type { Syllabus } from "../policies/syllabus.ts";
import { firstRollout, type Rollout } from "../rollout/state.ts";
import type { Tables } from "./schema.ts";

/** Catalogs, models, the history of the rollout, and the guardrails' readings. Rows are only ever added. */
export class Registry {
  constructor(private readonly database: Kysely<Tables>) {}

  /** The catalog and prerequisites that a service last started with. */
  async syllabus(): Promise<Syllabus | undefined> {
    const latest = await this.latestCatalog();
    return latest && JSON.parse(latest.body);
  }

  /** Keeps them if they have changed. Of two instances that start together, the first stands. */
  async addSyllabus({ catalog, prerequisites, fromModel }: Syllabus, time: number): Promise<void> {
    const body = JSON.stringify({
      catalog: catalog.map(({ id, skills, difficulty, type, title }) => ({
        id,
        skills,
        difficulty,
        type,
        title,
      })),
      prerequisites: prerequisites.map(({ prerequisite, skill }) => ({ prerequisite, skill })),
      fromModel,
    });
    const latest = await this.latestCatalog();
    if (latest?.body === body) return;
    await this.database
      .insertInto("lp_catalogs")
      .values({ revision: (latest?.revision ?? 0) + 1, time, body })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  private latestCatalog(): Promise<Tables["lp_catalogs"] | undefined> {
    return this.database
      .selectFrom("lp_catalogs")
      .selectAll()
      .orderBy("revision", "desc")
      .limit(1)
      .executeTakeFirst();
  }

  /** Keeps a model, as `serializeModel` wrote it. */
  async addModel({ id, text }: { id: string; text: string }): Promise<void> {
    await this.database
      .insertInto("lp_models")
      .values({ version: id, body: text })
      .onConflict((conflict) => conflict.column("version").doUpdateSet({ body: text }))
      .execute();
  }

  async model(version: string): Promise<Model> {
    const row = await this.database
      .selectFrom("lp_models")
      .select("body")
      .where("version", "=", version)
      .executeTakeFirst();
    if (!row) throw new ModelError(`The store has no model ${version}. Promote its folder first.`);
    const { parseModel } = await import("@lp/pipeline/node");
    return parseModel<Model>(row.body, `The stored model ${version}`, "offline", "paths").model;
  }

  async rollout(): Promise<Rollout> {
    return (await this.history(1))[0] ?? firstRollout;
  }

  /** The latest revisions of the rollout, newest first. */
  async history(limit: number): Promise<Rollout[]> {
    const rows = await this.database
      .selectFrom("lp_rollouts")
      .select("body")
      .orderBy("revision", "desc")
      .limit(limit)
      .execute();
    return rows.map(({ body }) => parseRollout(body));
  }

  /** Fails if someone else has made that revision, since it was decided on what came before. */
  async addRollout(rollout: Rollout): Promise<Rollout> {
    const { numInsertedOrUpdatedRows } = await this.database
      .insertInto("lp_rollouts")
      .values({ revision: rollout.revision, body: JSON.stringify(rollout) })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirstOrThrow();
    if (numInsertedOrUpdatedRows) return rollout;
    throw new RequestError("conflict", "The rollout changed meanwhile. Look at it, and try again.");
  }

  /** A policy's latest readings, newest first. */
  async readings(policy: string, limit: number): Promise<(Reading & { time: number })[]> {
    const rows = await this.database
      .selectFrom("lp_readings")
      .select(["time", "body"])
      .where("policy", "=", policy)
      .orderBy("number", "desc")
      .limit(limit)
      .execute();
    return rows.map(({ time, body }) => ({ ...JSON.parse(body), time }));
  }

  /** Where two instances close a window at once, the first stands, and both then follow it. */
  async addReading(policy: string, reading: Reading, time: number): Promise<void> {
    await this.database
      .insertInto("lp_readings")
      .values({ policy, number: reading.number, time, body: JSON.stringify(reading) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

/** JSON has no infinity, so the ends of an unbounded interval are stored as null. */
function parseRollout(body: string): Rollout {
  const rollout: Rollout = JSON.parse(body);
  const improvement = rollout.change?.improvement;
  if (improvement) {
    improvement.lower ??= -Infinity;
    improvement.upper ??= Infinity;
  }
  return rollout;
}
