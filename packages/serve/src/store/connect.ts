import { access, mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Dialect, Kysely, PostgresDialect, sql } from "kysely";
import { StoreError } from "../errors.ts";
import { isCurrent, migrate, type Tables } from "./schema.ts";

export interface Connection {
  database: Kysely<Tables>;
  /** The location without any password, for messages. */
  name: string;
  /** Removes deleted rows from the files, as far as the database can without stopping. */
  scrub(): Promise<unknown>;
}

/** Opens and migrates a store. Unless `create` is set, it must exist. */
export async function connect(location: string, create: boolean): Promise<Connection> {
  const scheme = /^([a-z][\w+.-]+):\/\//i.exec(location)?.[1].toLowerCase();
  const postgres = scheme === "postgres" || scheme === "postgresql";
  const name = scheme ? location.replace(/\/\/.*@/s, "//").replace(/\?.*/s, "") : location;
  let database: Kysely<Tables> | undefined;
  try {
    if (scheme && !postgres) throw new Error(`${scheme} is not supported`);
    const dialect = await (postgres ? openPostgres(location) : openSqlite(location, create));
    const opened = new Kysely<Tables>({ dialect });
    database = opened;
    if (create || !(await isCurrent(opened))) {
      if (!postgres) await useWal(opened);
      await migrate(opened, postgres ? { lock: "select pg_advisory_xact_lock(27760)" } : {});
    }
    const scrub = async (): Promise<unknown> =>
      postgres || sql`pragma wal_checkpoint(truncate)`.execute(opened);
    return { database: opened, name, scrub };
  } catch (cause) {
    await database?.destroy().catch(() => undefined);
    if (cause instanceof StoreError) throw cause;
    const { message, code } = cause as NodeJS.ErrnoException;
    const wanted = create ? "a SQLite file" : "a SQLite file that lp serve wrote,";
    throw new StoreError(
      `The store ${name} cannot be opened (${message || code}). Name ${wanted} or a postgres:// URL.`,
    );
  }
}

async function openSqlite(location: string, create: boolean): Promise<Dialect> {
  const { sqliteDialect } = await import("./sqlite.ts");
  if (location === ":memory:") return sqliteDialect(location);
  const file = resolve(location);
  await access(file).catch(async (error) => {
    if (!create) throw error;
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, "", { flag: "a", mode: 0o600 }); // It will hold learners' records.
  });
  return sqliteDialect(file);
}

/** SQLite does not wait for a lock here, so one of two instances that start together must. */
async function useWal(database: Kysely<Tables>, tries = 50): Promise<void> {
  await sql`pragma journal_mode = wal`.execute(database).catch(async (error) => {
    if (error.code !== "SQLITE_BUSY" || tries === 1) throw error;
    await setTimeout(100 * Math.random());
    await useWal(database, tries - 1);
  });
}

async function openPostgres(connectionString: string): Promise<Dialect> {
  const { default: pg } = await import("pg");
  const pool = new pg.Pool({ connectionString, max: 16, connectionTimeoutMillis: 10_000 });
  // A lost connection fails its own query and is replaced. Unheard, it would end the process.
  const ignore = (): void => undefined;
  pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
  return new PostgresDialect({ pool });
}
