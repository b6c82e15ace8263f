/** Text stored once for each distinct value: row `i` is `values[codes[i]]`, or missing at −1. */
export interface TextColumn {
  codes: Int32Array;
  values: readonly string[];
}

/** What every table of columns says about its origin, so that an error can name the place. */
export interface Columns {
  length: number;
  file?: string;
  /** Each row's number in the file, counted from 1. Without it, row `i` is number `i + 1`. */
  sourceRow?: Int32Array;
}

/** Packs text into a column, numbering values in order of first appearance. */
export function textColumn(texts: readonly (string | undefined)[]): TextColumn {
  const codeOf = new Map<string, number>();
  const codes = Int32Array.from(texts, (text) => {
    if (text === undefined || text === "") return -1;
    if (!codeOf.has(text)) codeOf.set(text, codeOf.size);
    return codeOf.get(text) as number;
  });
  return { codes, values: [...codeOf.keys()] };
}
