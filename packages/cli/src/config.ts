import { readFile } from "node:fs/promises";
import { OptionError } from "@lp/core";
import { closest, distance } from "fastest-levenshtein";
import { type ZodType, z } from "zod";
import { naming } from "./mistakes.ts";

/** The part of a JSON Schema that says which keys there are. */
interface KeyTree {
  properties?: Record<string, KeyTree>;
  items?: KeyTree;
  anyOf?: KeyTree[];
}

/** Reads a JSON file of settings. With no file, the settings are the schema's defaults. */
export async function readConfig<Config>(
  path: string | undefined,
  schema: ZodType<Config>,
): Promise<Config> {
  if (path === undefined) return schema.parse({});
  const result = schema.safeParse(await readJson(path), { reportInput: true });
  if (result.success) return result.data;
  const known = keyPaths(
    z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }) as KeyTree,
  );
  const problems = result.error.issues.flatMap((issue): string | string[] => {
    if (issue.code === "unrecognized_keys") {
      const parent = issue.path.filter((step) => typeof step === "string");
      return describeUnknown(parent, issue.keys, known);
    }
    const where = issue.path.length > 0 ? `"${issue.path.join(".")}"` : "the settings";
    return `${where}: ${issue.message}; got ${JSON.stringify(issue.input)?.slice(0, 60) ?? "nothing"}.`;
  });
  throw new OptionError(`${path}: ${problems.join(" ")}`);
}

async function readJson(path: string): Promise<unknown> {
  const text = new TextDecoder().decode(await readFile(path).catch(naming(path)));
  if (text.trim() === "") throw new OptionError(`${path} is empty. Write {} for the defaults.`);
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const position = /position (\d+)/.exec(message)?.[1];
    const line = position ? `, line ${text.slice(0, Number(position)).split("\n").length}` : "";
    const remedy =
      "Save it as UTF-8 JSON: straight double quotes, no comments, and no comma after a last entry";
    throw new OptionError(`${path}${line}: ${message.replace(/\s+/g, " ")}. ${remedy}.`);
  }
}

function keyPaths({ properties = {}, items, anyOf = [] }: KeyTree): string[][] {
  const own = Object.entries(properties).flatMap(([key, tree]) => [
    [key],
    ...keyPaths(tree).map((path) => [key, ...path]),
  ]);
  return [...own, ...[...anyOf, ...(items ? [items] : [])].flatMap(keyPaths)];
}

function describeUnknown(
  parent: readonly string[],
  keys: readonly string[],
  known: readonly string[][],
): string[] {
  const siblings = known.filter((path) => path.slice(0, -1).join(".") === parent.join("."));
  const guesses = keys.map((key) => spelledLike(key, siblings) ?? spelledLike(key, known));
  const sentences = keys.map((key, at) => {
    const advice = guesses[at] ? ` Did you mean "${guesses[at].join(".")}"?` : "";
    return `Unknown key ${JSON.stringify([...parent, key].join("."))}.${advice}`;
  });
  if (guesses.every(Boolean)) return sentences;
  return [...sentences, `The keys there are ${siblings.map((path) => path.at(-1)).join(", ")}.`];
}

/** The path whose last key is nearest to `key`, if it is near enough to be a slip. */
function spelledLike(key: string, paths: readonly string[][]): string[] | undefined {
  if (paths.length === 0) return undefined;
  const simple = (name: string): string => name.toLowerCase().replace(/[-_ ]/g, "");
  const names = paths.map((path) => simple(path[path.length - 1]));
  const nearest = closest(simple(key), names);
  const isSlip = distance(simple(key), nearest) <= Math.max(2, key.length / 3);
  return isSlip ? paths[names.indexOf(nearest)] : undefined;
}
