import { type Kysely, sql } from "kysely";
import { StoreError } from "../errors.ts";

/** Times are milliseconds since 1970, and each `body` is JSON. */
export interface Tables {
  lp_migrations: { version: number };
  lp_decisions: {
    id: string;
    learner: string;
    time: number;
    policy: string;
    /** The revision of the rollout under which it was made. */
    rollout: number;
    item: string;
    skills: string;
    event_type: string;
    course: string | null;
    item_propensity: number;
    /** One of the server's own moves. Null where the policy has another way to choose items. */
    action: string | null;
    propensity: number | null;
    body: string;
  };
  /** `sequence` counts a learner's outcomes as they arrive, from 1. `received` is when one did. */
  lp_outcomes: {
    decision: string;
    learner: string;
    sequence: number;
    received: number;
    body: string;
  };
  lp_catalogs: { revision: number; time: number; body: string };
  lp_models: { version: string; body: string };
  lp_rollouts: { revision: number; body: string };
  lp_readings: { policy: string; number: number; time: number; body: string };
}

/** The statements that lead to each format, from 1. Append to this list, and change no entry. */
export const migrations: readonly (readonly string[])[] = [
  [
    `create table lp_decisions (
      id text not null primary key, learner text not null, time double precision not null,
      policy text not null, rollout integer not null, item text not null, skills text not null,
      event_type text not null, course text, item_propensity double precision not null,
      action text, propensity double precision, body text not null)`,
    "create index lp_decisions_learner on lp_decisions (learner)",
    `create table lp_outcomes (
      decision text not null primary key references lp_decisions (id) on delete cascade,
      learner text not null, sequence integer not null, received double precision not null,
      body text not null, unique (learner, sequence))`,
    `create table lp_catalogs (
      revision integer not null primary key, time double precision not null, body text not null)`,
    "create table lp_models (version text not null primary key, body text not null)",
    "create table lp_rollouts (revision integer not null primary key, body text not null)",
    `create table lp_readings (
      policy text not null, number integer not null, time double precision not null,
      body text not null, primary key (policy, number))`,
  ],
];

/**
 * Brings a store up to this release's format, in one transaction. Kysely's own migrator takes no
 * transaction on SQLite, where a crash or a second instance could then leave half a schema.
 */
export async function migrate(
  database: Kysely<Tables>,
  { steps = migrations, lock = "" } = {},
): Promise<void> {
  await database.transaction().execute(async (transaction) => {
    const run = (statement: string): Promise<unknown> => sql.raw(statement).execute(transaction);
    if (lock) await run(lock);
    await run("create table if not exists lp_migrations (version integer not null primary key)");
    for (let done = await formatOf(transaction); done < steps.length; done++) {
      for (const statement of steps[done]) await run(statement);
      await transaction
        .insertInto("lp_migrations")
        .values({ version: done + 1 })
        .execute();
    }
  });
}

/** Whether a store needs no migration. It throws if the database holds no store. */
export async function isCurrent(database: Kysely<Tables>): Promise<boolean> {
  return (await formatOf(database)) === migrations.length;
}

async function formatOf(database: Kysely<Tables>): Promise<number> {
  const { length } = await database.selectFrom("lp_migrations").select("version").execute();
  if (length <= migrations.length) return length;
  throw new StoreError(
    `The store has format ${length}, and this release reads up to ${migrations.length}. Upgrade lp.`,
  );
}
