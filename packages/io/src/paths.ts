import { statSync } from "node:fs";
import { basename, isAbsolute, join } from "node:path";
import { LogError } from "@lp/core";
import { answerKeyFile } from "./presets.ts";
import { listed } from "./wording.ts";

const dataFile = /(\.(csv|tsv|tab|txt|json|jsonl|ndjson|parquet|pq)|^part-[\w-]+)(\.gz)?$/i;
const companionFile = /^(readme|licen[cs]e)\b/i;
/** Spark and Hadoop mark unfinished work and bookkeeping with a leading underscore. */
const bookkeeping = ["**/_*", "**/_*/**"];

/** The files that `path` names: one file, a folder, a pattern, or `-` for standard input. */
export async function listFiles(
  path: string,
  notice: (message: string) => void,
): Promise<string[]> {
  const status = statSync(path, { throwIfNoEntry: false });
  if (path === "-" || (status && !status.isDirectory())) return [path];
  const { glob, isDynamicPattern } = await import("tinyglobby");
  if (!status && !isDynamicPattern(path)) {
    throw new LogError({ file: path }, "there is no such file or folder", "Check the path");
  }
  const found = status
    ? (await glob("**", { cwd: path, ignore: bookkeeping })).map((name) => join(path, name))
    : await glob(path, { absolute: isAbsolute(path), expandDirectories: false });
  const isData = (file: string): boolean => {
    const name = basename(file);
    if (name === answerKeyFile) return found.length === 1;
    return !status || (dataFile.test(name) && !companionFile.test(name));
  };
  const files = found.filter(isData).sort(new Intl.Collator("en", { numeric: true }).compare);
  if (files.length === 0) {
    const remedy = "Name a CSV, TSV, JSON or Parquet file, or a folder or pattern that has some";
    throw new LogError({ file: path }, "no data file is there", remedy);
  }
  const others = found.filter((file) => !isData(file));
  if (others.length > 0) notice(`These files are not read as rows: ${listed(others, 5)}.`);
  return files;
}
