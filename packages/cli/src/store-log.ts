import { open, stat } from "node:fs/promises";
import { type JobOptions, LogError } from "@lp/core";
import type { Log } from "@lp/io";
import type { Store } from "@lp/serve";
import type { Course } from "@lp/state-encoder";

const sqliteHeader = Buffer.from("SQLite format 3\0");

/** Whether a path names a store of `lp serve`, and not a log file. */
export async function isStore(path: string): Promise<boolean> {
  if (/^postgres(ql)?:\/\//i.test(path)) return true;
  if (!(await stat(path).catch(() => undefined))?.isFile()) return false;
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(sqliteHeader.length)).finally(() => file.close());
  return buffer.equals(sqliteHeader);
}

/** Runs `work` on a store that exists already. */
export async function withStore<Result>(
  location: string,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const { Store } = await import("@lp/serve");
  const store = await Store.open(location, { create: false });
  return work(store).finally(() => store.close());
}

/** The catalog and prerequisites that a store's service last started with; nothing for a log file. */
export async function storedCourse(path: string): Promise<Course> {
  if (!(await isStore(path))) return {};
  const { catalog, prerequisites } =
    (await withStore(path, (store) => store.registry.syllabus())) ?? {};
  return { catalog, prerequisites: prerequisites?.length ? prerequisites : undefined };
}

export function loadStoreLog(location: string, job: JobOptions): Promise<Log> {
  return withStore(location, async (store) => {
    const [{ readEvents }, { eventColumns }] = await Promise.all([
      import("@lp/serve"),
      import("@lp/encoding"),
    ]);
    const events = await readEvents(store, job);
    if (events.length === 0) {
      const remedy = "Post what came of each recommendation to /v1/outcomes";
      throw new LogError({ file: store.name }, "the store has no outcomes yet", remedy);
    }
    const columns = { ...eventColumns(events), file: store.name };
    const counts = { files: 1, rows: columns.length, emptyRows: 0 };
    const untouched = { mapped: {}, ignored: [], assumptions: [], dropped: {} };
    return {
      kind: "events",
      columns,
      reading: { path: store.name, format: "store", ...counts, ...untouched },
    };
  });
}
