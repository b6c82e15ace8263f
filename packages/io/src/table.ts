import { type Columns, LogError } from "@lp/core";
import type { Layout } from "./layout.ts";
import { raggedRow } from "./part.ts";
import { columnName, emptyRow, scanRows } from "./rows.ts";
import type { Source } from "./source.ts";
import { listed, shown } from "./wording.ts";

/** Joins the cells of a row that has several columns of skills. */
export const cellSeparator = "\u001f";

const raggedRemedies = {
  [raggedRow.short]: "Complete or remove the row; a file that was cut short ends this way",
  [raggedRow.long]: "Put a cell that holds the separator, such as a decimal comma, in quotes",
};

/** A row's cell as SQL, and whether that is text which has yet to be parsed. */
export interface Cell {
  sql: string;
  type: string;
}

/** The rows of a source, held in DuckDB with only the columns that a layout uses. */
export class Table {
  length = 0;
  /** Each row's number in the source, counted from 1 over all its files. */
  positions: Int32Array = new Int32Array();
  private types = new Map<string, string>();
  /** Whether `positions` is 1, 2, 3, … */
  private complete = false;

  private constructor(
    readonly source: Source,
    readonly layout: Layout,
    /** The SQL relation of this table's rows, with their `place` in it and their `position`. */
    public rows: string,
    /** The same for every row of the source. */
    private readonly allRows: string,
  ) {}

  /** Loads a whole source. */
  static async load(source: Source, layout: Layout): Promise<Table> {
    const name = source.database.newName();
    await scanRows(source, layout, (query, part) =>
      source.database.run(
        part === 0 ? `create table ${name} as ${query}` : `insert into ${name} ${query}`,
      ),
    );
    const rows = `(select rowid as place, rowid + 1 as position, * from ${name})`;
    const table = await Table.over(source, layout, rows, rows, true);
    if (table.length > 0) return table;
    const reasons = Object.entries(source.reading.dropped).map(
      ([reason, count]) => `${count} ${reason}`,
    );
    const problem =
      reasons.length > 0
        ? `no row can be used (${listed(reasons)})`
        : "there is a header but no rows";
    throw new LogError({ file: source.reading.path }, problem, "Check what was exported");
  }

  /** Takes `rows`, some or all of `allRows`, and sets aside those that are not data. */
  static async over(
    source: Source,
    layout: Layout,
    rows: string,
    allRows: string,
    complete = false,
  ): Promise<Table> {
    const { database, reading } = source;
    const table = new Table(source, layout, rows, allRows);
    const columns = await database.rows<{ column_name: string; column_type: string }>(
      `describe from ${rows}`,
    );
    table.types = new Map(columns.map((column) => [column.column_name, column.column_type]));
    table.complete = complete;
    await table.dropSkipped();
    if (complete && reading.format === "delimited" && table.length > 1) await table.dropTotals();
    return table;
  }

  has(field: string): boolean {
    return this.layout.fields.has(field);
  }

  /** What core's tables of columns say about their origin. */
  origin(): Columns {
    return { length: this.length, file: this.source.reading.path, sourceRow: this.positions };
  }

  /** Several columns are joined for an identifier or skills, and otherwise stand in for a blank. */
  cell(field: string): Cell {
    const names = (this.layout.fields.get(field) ?? []).map(columnName);
    if (names.length === 1) return { sql: names[0], type: this.types.get(names[0]) as string };
    const texts = names.map((name) => `nullif(nullif(trim(${name}::varchar), ''), '.')`);
    const joined = field.endsWith("_id") || field === "episode" || field === "action";
    const separator = field === "skills" ? `'${cellSeparator}'` : joined && "' / '";
    return {
      sql: separator ? `concat_ws(${separator}, ${texts})` : `coalesce(${texts})`,
      type: "VARCHAR",
    };
  }

  /** The file's name for one of our columns. */
  nameOf(field: string): string {
    return this.source.reading.mapped[field]?.join("+") ?? field;
  }

  /** Replaces the rows by those of `query`, which keeps their `position`. */
  async replace(query: string): Promise<void> {
    this.rows = await store(this.source, query, this.layout);
    this.complete = false;
    await this.findPositions();
  }

  countDropped(reason: string, count: number): void {
    const { dropped } = this.source.reading;
    if (count > 0) dropped[reason] = (dropped[reason] ?? 0) + count;
  }

  /** An error that says what was expected of a field in `rows`, and shows the first one's cell. */
  async unexpected(
    rows: readonly number[],
    field: string,
    expected: string,
    remedy: string,
  ): Promise<LogError> {
    const [text] = await this.source.database.texts(
      `select coalesce(${this.cell(field).sql}::varchar, '') from ${this.rows} where position = ${this.positions[rows[0]]}`,
    );
    const got = text.trim() === "" ? "an empty cell" : shown(text);
    return this.error(rows, field, `expected ${expected}, got ${got}`, remedy);
  }

  /** An error at the first of `rows`, which names the others. */
  async error(
    rows: readonly number[],
    field: string,
    problem: string,
    remedy: string,
  ): Promise<LogError> {
    const [first, ...others] = rows.map((row) => this.positions[row]);
    const more =
      others.length === 0
        ? ""
        : this.source.reading.files > 1
          ? ` (and in ${others.length} more)`
          : ` (also in row${others.length > 1 ? "s" : ""} ${listed(others, 9)})`;
    return new LogError(
      { ...(await this.placeOf(first)), column: this.nameOf(field) },
      problem + more,
      remedy,
    );
  }

  /** Counts the rows by their reason to be skipped, and keeps those that have none. */
  private async dropSkipped(): Promise<void> {
    const { database, reading } = this.source;
    const groups = await database.rows<{ skip: string | null; count: number; first: number }>(
      `select skip, count(*)::int as count, min(position)::int as first from ${this.rows} group by skip order by first`,
    );
    for (const { skip, count, first } of groups) {
      if (skip === raggedRow.short || skip === raggedRow.long) {
        const problem = `the row has ${skip} cells than the header`;
        throw new LogError(await this.placeOf(first), problem, raggedRemedies[skip]);
      }
      if (skip === emptyRow) reading.emptyRows += count;
      else reading.rows += count;
      if (skip === null) this.length = count;
      else if (skip !== emptyRow) this.countDropped(skip, count);
    }
    if (groups.every(({ skip }) => skip === null)) await this.findPositions();
    else await this.replace(`select * exclude place from ${this.rows} where skip is null`);
  }

  private async placeOf(position: number): Promise<{ file: string; row: number }> {
    const [{ file, first }] = await this.source.database.rows<{ file: number; first: number }>(
      `select file, min(position)::int as first from ${this.allRows} group by file
       having first <= ${position} order by first desc limit 1`,
    );
    return {
      file: this.source.parts.flatMap(({ files }) => files)[file].name,
      row: position - first + 1,
    };
  }

  private async findPositions(): Promise<void> {
    if (this.complete) {
      this.positions = new Int32Array(this.length);
      for (let row = 0; row < this.length; row++) this.positions[row] = row + 1;
    } else {
      this.positions = await this.source.database.columns(["position::int"], this.rows, Int32Array);
      this.length = this.positions.length;
    }
  }

  /** A spreadsheet's last row of sums would pass for a learner, or an item, called "Total". */
  private async dropTotals(): Promise<void> {
    const last = this.positions[this.length - 1];
    const [column] = [...this.layout.fields.values()]
      .flat()
      .filter((origin) => typeof origin === "number")
      .sort((a, b) => a - b);
    if (column === undefined) return;
    const isTotal = `regexp_matches(${columnName(column)}, '(?i)^\\s*(grand )?totals?:?\\s*$')`;
    const count = async (where: string): Promise<number> =>
      (await this.source.database.texts(`select '' from ${this.rows} where ${where} limit 2`))
        .length;
    if ((await count(`position = ${last} and ${isTotal}`)) === 0 || (await count(isTotal)) > 1)
      return;
    await this.replace(`select * exclude place from ${this.rows} where position <> ${last}`);
    this.countDropped("holds totals", 1);
  }
}

/** Stores the rows of `query`, over any earlier ones of their kind, and numbers their places. */
export async function store(
  { database }: Source,
  query: string,
  { schema }: Layout,
): Promise<string> {
  const name = `"rows of ${schema.title}"`;
  await database.run(`create or replace table ${name} as ${query}`);
  return `(select rowid as place, * from ${name})`;
}

/** The rows at which `isBad` holds. */
export function rowsWhere(length: number, isBad: (row: number) => boolean): number[] {
  const rows: number[] = [];
  for (let row = 0; row < length; row++) if (isBad(row)) rows.push(row);
  return rows;
}
