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
    try {
      await database.run(`insert into ${records} select ${index}, json from read_json_objects(
        ${fileList([file.path])}, format = 'auto', hive_partitioning = false,
        compression = 'uncompressed', maximum_object_size = ${limits.jsonValueBytes})`);
    } catch (error) {
      if (/maximum_object_size/.test((error as Error).message)) {
        const problem = `a JSON value is over the limit of ${figure(limits.jsonValueBytes)} bytes`;
        throw new LogError({ file: file.name }, problem, "Write one record on each line");
      }
      throw unreadable(
        error,
        [file],
        "Mend the JSON there: it allows no comments, and no comma after a last entry",
      );
    }
  }
  return records;
}

/** Every key that any record has, nested as in the records. */
async function shapeOf(
  database: Database,
  records: string,
  files: InputFile[],
): Promise<JsonObject> {
  const [structure] = await database
    .texts(`select json_group_structure(json) from ${records}`)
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
