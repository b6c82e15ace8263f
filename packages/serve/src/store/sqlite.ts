import {
  type CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from "kysely";
import Database from "libsql";

interface Write {
  query: CompiledQuery;
  resolve(result: QueryResult<never>): void;
  reject(error: unknown): void;
}

/**
 * SQLite with group commit: the writes of one turn of the event loop share a transaction, and so one
 * flush to disk, and none is reported before that flush. Explicit transactions use the same
 * connection, and are only for migrations, before anything else runs.
 */
class GroupCommit implements Driver, DatabaseConnection {
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();
  private waiting: Write[] = [];

  constructor(file: string) {
    this.database = new Database(file);
  }

  async init(): Promise<void> {
    this.database.exec(`
      pragma busy_timeout = 10000; pragma synchronous = full;
      pragma foreign_keys = on; pragma secure_delete = on`);
  }

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (query.query.kind === "SelectQueryNode") {
      return { rows: this.prepare(query).all(query.parameters) as Row[] };
    }
    if (query.query.kind === "RawNode") {
      this.database.exec(query.sql);
      return { rows: [] };
    }
    if (this.database.inTransaction) {
      return {
        rows: [],
        numAffectedRows: BigInt(this.prepare(query).run(query.parameters).changes),
      };
    }
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ query, resolve, reject }) === 1) setImmediate(() => this.flush());
    });
  }

  private flush(): void {
    const { database, waiting } = this;
    if (waiting.length === 0) return;
    this.waiting = [];
    try {
      database.exec("begin immediate");
      const results = waiting.map(({ query }) => this.prepare(query).run(query.parameters));
      database.exec("commit");
      for (const [index, { changes }] of results.entries()) {
        waiting[index].resolve({ rows: [], numAffectedRows: BigInt(changes) });
      }
    } catch (error) {
      if (database.inTransaction) database.exec("rollback");
      for (const { reject } of waiting) reject(error);
    }
  }

  private prepare({ sql }: CompiledQuery): Database.Statement {
    const statement = this.statements.get(sql) ?? this.database.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  streamQuery(): never {
    throw new Error("The store reads in pages, and does not stream.");
  }

  async acquireConnection(): Promise<DatabaseConnection> {
    return this;
  }

  async releaseConnection(): Promise<void> {}

  async beginTransaction(): Promise<void> {
    this.database.exec("begin immediate");
  }

  async commitTransaction(): Promise<void> {
    this.database.exec("commit");
  }

  async rollbackTransaction(): Promise<void> {
    this.database.exec("rollback");
  }

  async destroy(): Promise<void> {
    this.flush();
    // The driver closes a file only once its statements are collected, so SQLite's own last
    // checkpoint may never come. With this one, the main file alone is a whole copy.
    this.database.exec("pragma wal_checkpoint(passive)");
    this.statements.clear();
    this.database.close();
  }
}

export function sqliteDialect(file: string): Dialect {
  return {
    createDriver: () => new GroupCommit(file),
    createAdapter: () => new SqliteAdapter(),
    createQueryCompiler: () => new SqliteQueryCompiler(),
    createIntrospector: (database) => new SqliteIntrospector(database),
  };
}
