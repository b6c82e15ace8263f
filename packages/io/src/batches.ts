import { existsSync, mkdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { DecisionColumns } from "@lp/core";
import { Database, fileList, literal } from "./database.ts";
import { readDecisions } from "./decisions.ts";
import { familyOf, type Layout } from "./layout.ts";
import { type LogOptions, noticeDropped, openLog } from "./log.ts";
import { columnName, scanRows } from "./rows.ts";
import type { Reading, Source } from "./source.ts";
import { store, Table } from "./table.ts";

/** How many values may wait in memory to be written. */
const heldCells = 20_000_000;

/** A decision log whose header has been read. */
export interface DecisionFiles {
  /** Its counts of rows are filled in as the batches are read. */
  reading: Reading;
  /** Rows times columns; for text files, an estimate from their size. */
  cells: number;
  /**
   * The rows in batches of about `cells` values, in any order of the file. Each learner's rows are
   * all in one batch. States are left out unless they are asked for.
   */
  batches(options?: { cells?: number; states?: boolean }): AsyncIterable<DecisionColumns>;
}

/**
 * Opens a decision log that may not fit in memory, for as long as `work` runs. Its rows are dealt
 * by learner into temporary Parquet files, which need about as much disk as the log in Parquet.
 */
export function withDecisionFiles<Result>(
  path: string,
  options: LogOptions,
  work: (files: DecisionFiles | undefined) => Promise<Result>,
): Promise<Result> {
  const settings = { memory_limit: "900MB", threads: String(Math.min(availableParallelism(), 4)) };
  return Database.use(
    options,
    async (database) => {
      const { source, layout } = await openLog(database, path, options);
      if (!layout.fields.has("reward")) return work(undefined);
      return work({
        reading: source.reading,
        cells: estimateRows(source) * layout.fields.size,
        batches: ({ cells = 6_000_000, states = false } = {}) => {
          const dropped = new Set(states ? [] : familyOf(layout, "state"));
          const fields = new Map([...layout.fields].filter(([field]) => !dropped.has(field)));
          // Each row also costs a learner, a position and some bookkeeping.
          const count = Math.ceil((estimateRows(source) * (fields.size + 4)) / cells);
          return readBatches(source, { ...layout, fields }, Math.max(count, 1));
        },
      });
    },
    settings,
  );
}

function estimateRows({ parts, header }: Source): number {
  const bytesPerCell = 5;
  const bytes = parts
    .flatMap(({ files }) => files)
    .reduce((sum, { path }) => sum + statSync(path).size, 0);
  return parts[0].rows ?? bytes / bytesPerCell / header.length;
}

async function* readBatches(
  source: Source,
  layout: Layout,
  count: number,
): AsyncIterable<DecisionColumns> {
  const { options } = source;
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
  const heldRows = heldCells / (layout.fields.size + 4);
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
