import { existsSync, mkdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { type DecisionColumns, LogError, sum } from "@lp/core";
import { Database, fileList, literal } from "./database.ts";
import { readDecisions } from "./decisions.ts";
import { familyOf, type Layout } from "./layout.ts";
import { type Log, loadLog, noticeDropped, openLog } from "./log.ts";
import type { LogOptions } from "./options.ts";
import { columnName, scanRows } from "./rows.ts";
import { decisionSchema } from "./schemas.ts";
import type { Reading, Source } from "./source.ts";
import { store, Table } from "./table.ts";

/** How many values may wait in memory to be written. */
const heldCells = 20_000_000;
/** What a row costs beside its columns: a learner, a position and some bookkeeping. */
const extraCells = 4;
const bytesPerTextCell = 5;

/** How to cut a decision log into batches. */
export interface BatchOptions {
  /** About how many values a batch holds. @defaultValue 6,000,000 */
  cells?: number;
  /** Whether to read `state_0…`. @defaultValue true */
  states?: boolean;
}

/** A log whose header has been read. Its rows can be read once, whole or in batches. */
export interface LogFiles {
  kind: Log["kind"];
  /** Its counts of rows are filled in as the rows are read. */
  reading: Reading;
  /** Rows times columns; for CSV, an estimate from its size. */
  cells: number;
  /** All the rows, as `readLog` gives them. */
  read(): Promise<Log>;
  /**
   * A decision log's rows in bounded memory. Each learner's rows are all in one batch, wherever
   * they are in the file: they are first dealt by learner into temporary Parquet files.
   */
  batches(options?: BatchOptions): AsyncIterable<DecisionColumns>;
}

/** Opens a log that may not fit in memory, for as long as `work` runs. */
export function withLogFiles<Result>(
  path: string,
  options: LogOptions,
  work: (files: LogFiles) => Promise<Result>,
): Promise<Result> {
  async function open(database: Database): Promise<Result> {
    const { source, layout, kind } = await openLog(database, path, options);
    return work({
      kind,
      reading: source.reading,
      cells: estimateRows(source) * layout.fields.size,
      async read() {
        await database.run("reset memory_limit; reset threads");
        return loadLog(source, layout);
      },
      batches: (options) => readBatches(source, layout, options),
    });
  }
  const bounds = { memory_limit: "900MB", threads: String(Math.min(availableParallelism(), 4)) };
  return Database.use(options, open, bounds);
}

function estimateRows({ parts, header }: Source): number {
  const sizes = parts.flatMap(({ files }) => files.map(({ path }) => statSync(path).size));
  return parts[0].rows ?? sum(sizes) / bytesPerTextCell / header.length;
}

async function* readBatches(
  source: Source,
  whole: Layout,
  { cells = 6_000_000, states = true }: BatchOptions = {},
): AsyncIterable<DecisionColumns> {
  const { options, reading } = source;
  if (whole.schema !== decisionSchema) {
    const remedy = "Give a log with student_id, action and reward";
    throw new LogError({ file: reading.path }, "only a decision log is read in batches", remedy);
  }
  const unread = new Set(states ? [] : familyOf(whole, "state"));
  const fields = new Map([...whole.fields].filter(([field]) => !unread.has(field)));
  const layout = { ...whole, fields };
  const count = Math.ceil((estimateRows(source) * (fields.size + extraCells)) / cells) || 1;
  options.onProgress?.({ stage: "Sorting the log by learner", done: 0, total: 1 });
  const folders = await dealByLearner(source, layout, count);
  const filesOf = (batch: number): string[] =>
    folders.map((folder) => join(folder, `batch=${batch}`)).filter(existsSync);
  const read = (places: readonly string[]): string =>
    `read_parquet(list_transform(${fileList(places)}, lambda place: place || '/*.parquet'), union_by_name = true, hive_partitioning = false)`;
  const batches = Array.from({ length: count }, (_, batch) => filesOf(batch)).filter(
    (places) => places.length > 0,
  );
  for (const [done, places] of batches.entries()) {
    options.signal?.throwIfAborted();
    options.onProgress?.({ stage: "Reading batches of learners", done, total: batches.length });
    const rows = await store(source, `from ${read(places)} order by position`, layout);
    const table = await Table.over(source, layout, rows, read(batches.flat()));
    if (table.length > 0) yield await readDecisions(table);
  }
  noticeDropped(source);
}

/** Writes each part's rows to a folder of its own, with a folder in it for each batch. */
async function dealByLearner(source: Source, layout: Layout, count: number): Promise<string[]> {
  const { database } = source;
  // Coarser than the cleaning of ids, so that two spellings of a learner cannot be parted.
  const keys = (layout.fields.get("student_id") ?? []).map(
    (origin) => `rtrim(nfc_normalize(trim(${columnName(origin)}::varchar)), '0.,')`,
  );
  // Each open file holds a row group in memory until it is full.
  const heldRows = heldCells / (layout.fields.size + extraCells);
  const groupRows = count * 8192 <= heldRows ? 8192 : 2048;
  const openFiles = Math.max(8, Math.min(Math.floor(heldRows / groupRows), 240));
  await database.run(`set partitioned_write_max_open_files = ${openFiles}`);
  await database.run("set partitioned_write_flush_threshold = 100000");
  const folders: string[] = [];
  let written = 0;
  await scanRows(source, layout, async (query) => {
    const folder = database.newPath();
    mkdirSync(folder);
    const { rowsChanged } = await database.connection.run(
      `copy (select *, hash(${keys}) % ${count} as batch from (select *, row_number() over () + ${written} as position from (${query})))
       to ${literal(folder)} (format parquet, partition_by batch, row_group_size ${groupRows}, compression lz4)`,
    );
    written += rowsChanged;
    folders.push(folder);
  });
  return folders;
}
