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

interface Prepared {
  statement: Database.Statement;
  /** The names of the columns that it returns. */
  columns: string[];
}

/**
 * SQLite with group commit: the writes of one turn of the event loop share a transaction, and so one
 * flush to disk, and none is reported before that flush. Explicit transactions use the same
 * connection, and are only for migrations, before anything else runs.
 */
class GroupCommit implements Driver, DatabaseConnection {
  private readonly database: Database.Database;
  private readonly statements = new Map<string, Prepared>();
  private waiting: Write[] = [];

  constructor(file: string) {
    this.database = new Database(file);
  }

  async init(): Promise<void> {
    // A checkpoint holds up one request. At SQLite's own 1,000 pages, that is about one in a hundred.
    this.database.exec(`
      pragma busy_timeout = 10000; pragma synchronous = full; pragma wal_autocheckpoint = 4000;
      pragma foreign_keys = on; pragma secure_delete = on`);
  }

  async executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    if (query.query.kind === "SelectQueryNode") return { rows: this.select(query) };
    if (query.query.kind === "RawNode") {
      this.database.exec(query.sql);
      return { rows: [] };
    }
    if (this.database.inTransaction) return this.write(query);
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ query, resolve, reject }) === 1) setImmediate(() => this.flush());
    });
  }

  private flush(): void {
    const { database, waiting } = this;
    if (waiting.length === 0) return;
    this.waiting = [];
    try {
      // A lone write is its own transaction.
      if (waiting.length > 1) database.exec("begin immediate");
      const results = waiting.map(({ query }) => this.write(query));
      if (waiting.length > 1) database.exec("commit");
      for (const [index, { resolve }] of waiting.entries()) resolve(results[index]);
    } catch (error) {
      if (database.inTransaction) database.exec("rollback");
      for (const { reject } of waiting) reject(error);
    }
  }

  private write(query: CompiledQuery): QueryResult<never> {
    const { changes } = this.prepare(query).statement.run(query.parameters);
    return { rows: [], numAffectedRows: BigInt(changes) };
  }

  /** Rows come as lists and are named here, as the driver takes twice as long to make objects. */
  private select<Row>(query: CompiledQuery): Row[] {
    const { statement, columns } = this.prepare(query);
    return (statement.all(query.parameters) as unknown[][]).map((values) => {
      const row: Record<string, unknown> = {};
      for (let column = 0; column < columns.length; column++) row[columns[column]] = values[column];
      return row as Row;
    });
  }

  private prepare({ sql }: CompiledQuery): Prepared {
    const known = this.statements.get(sql);
    if (known) return known;
    const statement = this.database.prepare(sql);
    const columns = statement.columns().map(({ name }) => name);
    const prepared = { statement: columns.length > 0 ? statement.raw() : statement, columns };
    this.statements.set(sql, prepared);
    return prepared;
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
