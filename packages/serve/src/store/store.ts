import { type Connection, connect } from "./connect.ts";
import { Records } from "./records.ts";
import { Registry } from "./registry.ts";

/** All that a service keeps, in SQLite or PostgreSQL. Any number of processes may share one. */
export class Store {
  /** Learners' decisions and outcomes. */
  readonly records: Records;
  /** Catalogs, models, the rollout and the guardrails' readings. It holds nothing about any learner. */
  readonly registry: Registry;
  /** The location, without any password. */
  readonly name: string;

  private constructor(private readonly connection: Connection) {
    this.records = new Records(connection);
    this.registry = new Registry(connection.database);
    this.name = connection.name;
  }

  /** Opens a file, `:memory:` or a `postgres://` URL, and migrates it to this release's format. */
  static async open(location: string, { create = true } = {}): Promise<Store> {
    return new Store(await connect(location, create));
  }

  /** Finishes the writes under way, and closes the connections. */
  close(): Promise<void> {
    return this.connection.database.destroy();
  }
}
