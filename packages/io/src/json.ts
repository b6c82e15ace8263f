import { LogError } from "@lp/core";
import { CaliperEvents } from "./caliper.ts";
import { type Database, fileList, literal } from "./database.ts";
import type { InputFile } from "./files.ts";
import { nameKey } from "./header.ts";
import { limits } from "./options.ts";
import { type Part, unreadable } from "./part.ts";
import { isObject, type JsonObject, recordsPart } from "./records.ts";
import { figure } from "./wording.ts";
import { XapiStatements } from "./xapi.ts";

const usualValueBytes = 2 ** 24;

/** JSON records: in an array, one to a line, or listed under one key of a wrapper. */
export async function jsonPart(
  database: Database,
  files: InputFile[],
  isKnown: (key: string) => boolean,
): Promise<Part> {
  let records = await loadRecords(database, files);
  let shape = await shapeOf(database, records, files);
  const lists = Object.keys(shape).filter(
    (key) => Array.isArray(shape[key]) && isObject(shape[key][0]),
  );
  const wraps = lists.length === 1 && !Object.keys(shape).map(nameKey).some(isKnown);
  const wrapper =
    "statements" in shape ? "statements" : "sensor" in shape ? "data" : wraps && lists[0];
  if (wrapper) {
    const list = `json_extract(json, ${pointer([wrapper])})`;
    const unwrapped = database.newName();
    await database.run(`create table ${unwrapped} as select file, unnest(case when json_type(${list})
      = 'ARRAY' then json_extract(${list}, '$[*]') else [json] end) as json from ${records}`);
    records = unwrapped;
    shape = await shapeOf(database, records, files);
  }

  if (
    ("actor" in shape && "verb" in shape && shape.actor !== "VARCHAR") ||
    isObject(shape.statement)
  ) {
    return recordsPart(database, files, records, new XapiStatements());
  }
  if ("actor" in shape && "eventTime" in shape) {
    return recordsPart(database, files, records, new CaliperEvents());
  }
  const paths = leafPaths(shape);
  const values = `json_extract_string(json, [${paths.map(pointer)}])`;
  const from = `(select file, ${values} as cells from ${records})`;
  return {
    files,
    rows: Number((await database.texts(`select count(*)::varchar from ${records}`))[0]),
    header: paths.map((path) => path.join(".")),
    scan: (_, consume) => consume({ from, column: (index) => `cells[${index + 1}]`, file: "file" }),
  };
}

async function loadRecords(database: Database, files: readonly InputFile[]): Promise<string> {
  const records = database.newName();
  await database.run(`create table ${records} (file int, json json)`);
  for (const [index, file] of files.entries()) {
    const load = (valueBytes: number): Promise<void> =>
      database.run(`insert into ${records} select ${index}, json from read_json_objects(
        ${fileList([file.path])}, format = 'auto', hive_partitioning = false,
        compression = 'uncompressed', maximum_object_size = ${valueBytes})`);
    // Each thread sets aside twice the largest value, so room for a huge one is made only at need.
    await load(usualValueBytes)
      .catch(async (error: Error) => {
        if (!isTooLarge(error)) throw error;
        await database.run("reset memory_limit");
        await load(limits.jsonValueBytes);
      })
      .catch((error: Error) => {
        throw explain(error, file);
      });
  }
  return records;
}

function isTooLarge(error: Error): boolean {
  return error.message.includes("maximum_object_size");
}

function explain(error: Error, file: InputFile): Error {
  if (isTooLarge(error)) {
    const problem = `a JSON value is over the limit of ${figure(limits.jsonValueBytes)} bytes`;
    return new LogError({ file: file.name }, problem, "Write one record on each line");
  }
  const remedy = "Mend the JSON there: it allows no comments, and no comma after a last entry";
  return unreadable(error, [file], remedy);
}

/** Every key that any record has, nested as in the records. */
async function shapeOf(
  database: Database,
  records: string,
  files: InputFile[],
): Promise<JsonObject> {
  // Merging keeps kilobytes for each record that it sees, so it sees one of each shape.
  const examples = `select min(rowid) from ${records} group by json_structure(json)`;
  const merged = "json_extract(json_structure(to_json(list(json order by rowid))), '$[0]')";
  const [structure] = await database
    .texts(`select ${merged} from ${records} where rowid in (${examples})`)
    .catch((error: Error) => {
      if (!/recursion depth/.test(error.message)) throw error;
      throw new LogError(
        { file: files[0].name },
        "the JSON is nested past the limit of 128 levels",
        "Flatten it",
      );
    });
  const shape: unknown = JSON.parse(structure ?? "{}");
  if (isObject(shape) && Object.keys(shape).length > 0) return shape;
  const problem = isObject(shape) ? "there are no records" : "not every record is a JSON object";
  throw new LogError(
    { file: files[0].name },
    problem,
    "Give an object for each row, with a key for each column",
  );
}

function leafPaths(shape: JsonObject): string[][] {
  return Object.entries(shape).flatMap(([key, value]) =>
    isObject(value) ? leafPaths(value).map((path) => [key, ...path]) : [[key]],
  );
}

/** RFC 6901. */
function pointer(path: readonly string[]): string {
  return literal(path.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join(""));
}
