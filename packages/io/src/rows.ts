import { basename } from "node:path";
import { LogError } from "@lp/core";
import { literal } from "./database.ts";
import type { Layout, Origin } from "./layout.ts";
import type { Part, Scan } from "./part.ts";
import { columnIds, type Source } from "./source.ts";

export const emptyRow = "is empty";

/** The name in our tables of what `origin` holds. */
export function columnName(origin: Origin): string {
  return origin === "@row" ? "position" : origin === "@file" ? "file_name" : `c${origin}`;
}

/**
 * Hands `consume` a query for each part's rows, in file order. Each has the columns that the
 * layout uses, `file` (counted over all parts), and `skip`, the reason why a row is not data.
 */
export async function scanRows(
  source: Source,
  layout: Layout,
  consume: (query: string, part: number) => Promise<void>,
): Promise<void> {
  const origins = [...new Set([...layout.fields.values()].flat())];
  const indexes = origins.filter((origin) => typeof origin === "number");
  const ids = columnIds(source.header);
  let firstFile = 0;
  for (const [number, part] of source.parts.entries()) {
    const own = new Map(columnIds(part.header).map((id, index) => [id, index]));
    const places = new Map(indexes.map((index) => [index, own.get(ids[index])]));
    checkPart(source, layout, part, places);
    await part.scan(layout.preset, (scan) => {
      const cells = [...places].map(
        ([index, place]) =>
          `${place === undefined ? "null::varchar" : scan.column(place)} as ${columnName(index)}`,
      );
      if (origins.includes("@file")) {
        const stems = part.files.map(({ name }) =>
          literal(basename(name).replace(/\.\w+(\.gz)?$/i, "")),
        );
        cells.push(`[${stems}][${scan.file}::int + 1] as file_name`);
      }
      const present = [...places.values()].filter((place) => place !== undefined);
      cells.push(`${scan.file}::int + ${firstFile} as file`);
      cells.push(`(${skipReason(part, scan, present)})::varchar as skip`);
      return consume(`select ${cells} from ${scan.from}`, number);
    });
    firstFile += part.files.length;
  }
}

function skipReason(part: Part, scan: Scan, places: readonly number[]): string {
  const otherwise = scan.skip ?? "null";
  if (part.preset || part.files[0].format === "parquet" || places.length === 0) return otherwise;
  const blank = (some: readonly number[]): string => `trim(concat(${some.map(scan.column)})) = ''`;
  const isName = (place: number): string =>
    `${scan.column(place)} = ${literal(part.header[place])}`;
  // Nested, so that for nearly every row only the first cell is looked at.
  return `case
    when ${blank(places.slice(0, 1))} then case when ${blank(places)} then '${emptyRow}' else ${otherwise} end
    when ${places.slice(-2).map(isName).join(" and ")} then 'repeats the header'
    else ${otherwise} end`;
}

/** A file that lacks a column which others have would silently give rows with no value in it. */
function checkPart(
  source: Source,
  { schema, fields }: Layout,
  part: Part,
  places: Map<number, number | undefined>,
): void {
  for (const [field, origins] of fields) {
    if (origins.some((origin) => typeof origin !== "number" || places.get(origin) !== undefined))
      continue;
    const column = source.header[origins[0] as number];
    if (field === "timestamp" || schema.required.flat().includes(field)) {
      const remedy = `Name only the files of one log, with a pattern such as "folder/log-*.csv"`;
      throw new LogError(
        { file: part.files[0].name, column },
        "other files have this column, and this one does not",
        remedy,
      );
    }
    source.notice(
      `Some files have no column ${JSON.stringify(column)}, so their rows have no ${field}.`,
    );
  }
}
