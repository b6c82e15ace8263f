import { type Database, fileList } from "./database.ts";
import type { InputFile } from "./files.ts";
import { type Part, unreadable } from "./part.ts";

/** Parquet files, matched by column name. Numbers and times keep their types. */
export async function parquetPart(database: Database, files: InputFile[]): Promise<Part> {
  const fail = (error: unknown): never => {
    throw unreadable(error, files, "Check that the Parquet file was written to its end");
  };
  const from = `read_parquet(${fileList(files.map(({ path }) => path))},
    union_by_name = true, hive_types_autocast = false, binary_as_string = true)`;
  const columns = await database
    .rows<{ column_name: string; column_type: string }>(`describe from ${from}`)
    .catch(fail);
  const [rows] = await database.texts(`select count(*)::varchar from ${from}`).catch(fail);

  function column(index: number): string {
    const { column_name: name, column_type: type } = columns[index];
    const value = `"${name.replaceAll('"', '""')}"`;
    if (/^(BOOLEAN|U?\w*INT(EGER)?|FLOAT|DOUBLE|DECIMAL.*\)|DATE|TIMESTAMP[\w ]*)$/.test(type))
      return value;
    return type.endsWith("]") ? `to_json(${value})::varchar` : `${value}::varchar`;
  }
  return {
    files,
    rows: Number(rows),
    header: columns.map(({ column_name }) => column_name),
    scan: (_, consume) => consume({ from, column, file: "file_index" }).catch(fail),
  };
}
