import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type DuckDBConnection, DuckDBInstance } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { checkOptions, type ReadOptions } from "./options.ts";

/** Text as an SQL literal. */
export function literal(text: string): string {
  return `'${text.replaceAll("'", "''").replaceAll("\0", "' || chr(0) || '")}'`;
}

/** File names as an SQL list, escaped so that DuckDB does not take them for patterns. */
export function fileList(files: readonly string[]): string {
  return `[${files.map((file) => literal(file.replace(/[[*?]/g, "[$&]")))}]`;
}

/** A private DuckDB and a scratch folder, which live for one reading. */
export class Database {
  private names = 0;

  private constructor(
    readonly connection: DuckDBConnection,
    private readonly folder: string,
  ) {}

  /** Runs `work` with a new database, which spills to its scratch folder when memory is short. */
  static async use<Result>(
    options: ReadOptions,
    work: (database: Database) => Promise<Result>,
    settings: Readonly<Record<string, string>> = {},
  ): Promise<Result> {
    checkOptions(options);
    const instance = await DuckDBInstance.create(":memory:", {
      autoinstall_known_extensions: "false",
      ...settings,
    });
    const connection = await instance.connect();
    const folder = mkdtempSync(join(tmpdir(), "lp-"));
    const interrupt = (): void => connection.interrupt();
    options.signal?.addEventListener("abort", interrupt);
    try {
      options.signal?.throwIfAborted();
      await connection.run(`set temp_directory = ${literal(join(folder, "spill"))}`);
      await connection.run(`set TimeZone = ${literal(options.timeZone ?? "UTC")}`);
      await connection.run("set Calendar = 'gregorian'");
      return await work(new Database(connection, folder));
    } finally {
      options.signal?.removeEventListener("abort", interrupt);
      connection.closeSync();
      instance.closeSync();
      rmSync(folder, { recursive: true, force: true });
      options.signal?.throwIfAborted();
    }
  }

  /** A name for a table or a type that nothing else has. */
  newName(): string {
    return `t${this.names++}`;
  }

  newPath(): string {
    return join(this.folder, this.newName());
  }

  async run(statement: string): Promise<void> {
    (await this.connection.run(statement)).closeSync();
  }

  /** A small result. Cast counts to `int`, as a wider integer arrives as a `bigint`. */
  async rows<Row>(query: string): Promise<Row[]> {
    return (await this.connection.runAndReadAll(query)).getRowObjectsJS() as Row[];
  }

  async texts(query: string): Promise<string[]> {
    return ((await this.connection.runAndReadAll(query)).getColumns()[0] ?? []) as string[];
  }

  /**
   * Copies a value that is never NULL into a typed array of the same type, a vector at a time.
   * DuckDB may plan a query so that its rows come in any order, and two columns would then silently
   * disagree. So each value is put at its row's `place`, a column of `from` that counts from 0.
   */
  async column<Values extends Int32Array | Float64Array>(
    value: string,
    from: string,
    create: {
      new (length: number): Values;
      new (buffer: ArrayBuffer, offset: number, length: number): Values;
      BYTES_PER_ELEMENT: number;
    },
  ): Promise<Values> {
    const result = await this.connection.run(`select place::int, ${value} from ${from}`);
    const values = new create(result.rowCount);
    for (let index = 0, done = 0; done < values.length; index++) {
      const { chunk, rowCount } = result.getChunk(index);
      const [placeBytes, valueBytes] = [4, create.BYTES_PER_ELEMENT].map((size, column) =>
        duckdb.vector_get_data(duckdb.data_chunk_get_vector(chunk, column), rowCount * size),
      );
      const places = new Int32Array(placeBytes.buffer, placeBytes.byteOffset, rowCount);
      const part = new create(valueBytes.buffer as ArrayBuffer, valueBytes.byteOffset, rowCount);
      for (let row = 0; row < rowCount; row++) values[places[row]] = part[row];
      done += rowCount;
    }
    result.closeSync();
    return values;
  }
}
