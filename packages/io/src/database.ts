import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type DuckDBConnection, type DuckDBDataChunk, DuckDBInstance } from "@duckdb/node-api";
import duckdb from "@duckdb/node-bindings";
import { isLpError, LpError } from "@lp/core";
import { checkOptions, type ReadOptions } from "./options.ts";

interface ArrayType<Values> {
  new (length: number): Values;
  new (buffer: ArrayBuffer, offset: number, length: number): Values;
  BYTES_PER_ELEMENT: number;
}

/** Text as an SQL literal. */
export function literal(text: string): string {
  return `'${text.replaceAll("'", "''").replaceAll("\0", "' || chr(0) || '")}'`;
}

/** File names as an SQL list, escaped so that DuckDB does not take them for patterns. */
export function fileList(files: readonly string[]): string {
  return `[${files.map((file) => literal(file.replace(/[[*?]/g, "[$&]")))}]`;
}

/** An error for the user, if DuckDB ran out of memory or disk: the file is not at fault then. */
export function shortageIn(error: unknown): LpError | undefined {
  if (!(error instanceof Error) || isLpError(error)) return undefined;
  if (!/^Out of Memory Error|^IO Error.*No space left/.test(error.message)) return undefined;
  return new LpError(
    `There is too little memory or disk to read this (${error.message.split("\n")[0]}). Free some, set TMPDIR to a larger disk, or give less at a time.`,
  );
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
      // One makes a join of each test for a missing value; the other takes seconds on a wide table.
      await connection.run("set disabled_optimizers = 'in_clause, common_subexpressions'");
      return await work(new Database(connection, folder));
    } catch (error) {
      throw shortageIn(error) ?? error;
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
   * Copies values that are never NULL into a typed array of their type, `[rows, values]`.
   * DuckDB may plan a query so that its rows come in any order, and two columns would then silently
   * disagree. So each row is put at its `place`, a column of `from` that counts from 0.
   */
  async columns<Values extends Int32Array | Float64Array>(
    values: readonly string[],
    from: string,
    create: ArrayType<Values>,
  ): Promise<Values> {
    const result = await this.connection.run(`select place::int, ${values} from ${from}`);
    const width = values.length;
    const matrix = new create(result.rowCount * width);
    for (let index = 0, done = 0; done < matrix.length; index++) {
      const chunk = result.getChunk(index);
      const places = view(chunk, 0, Int32Array);
      for (let column = 0; column < width; column++) {
        const part = view(chunk, column + 1, create);
        for (let row = 0; row < places.length; row++)
          matrix[places[row] * width + column] = part[row];
      }
      done += places.length * width;
    }
    result.closeSync();
    return matrix;
  }
}

/** A vector's own memory, which the public API would hand over one value at a time. */
function view<Values>(
  { chunk, rowCount }: DuckDBDataChunk,
  column: number,
  create: ArrayType<Values>,
): Values {
  const vector = duckdb.data_chunk_get_vector(chunk, column);
  const { buffer, byteOffset } = duckdb.vector_get_data(
    vector,
    rowCount * create.BYTES_PER_ELEMENT,
  );
  return new create(buffer as ArrayBuffer, byteOffset, rowCount);
}
