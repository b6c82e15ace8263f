import { LogError, OptionError } from "@lp/core";
import { closest, distance } from "fastest-levenshtein";
import { nameKey } from "./header.ts";
import type { Preset } from "./presets.ts";
import {
  decisionSchema,
  eventSchema,
  fieldsOf,
  likelyNames,
  type Schema,
  stateSchema,
} from "./schemas.ts";
import type { Source } from "./source.ts";
import { listed, shown } from "./wording.ts";

/** A place in the header, or a value that no column holds. */
export type Origin = number | "@row" | "@file";

/** Where each of our columns is in the source. */
export interface Layout {
  schema: Schema;
  preset?: Preset;
  fields: Map<string, Origin[]>;
}

/** Finds each column of `schema`: where the mapping says, else the preset, else by its own name. */
export function layOut(source: Source, schema: Schema, preset?: Preset): Layout {
  const { header, reading } = source;
  const fields = mappedFields(source, schema);
  const taken = new Set([...fields.values()].flat());
  const keys = [...source.columnsByKey.keys()];
  const wanted = new Set(fieldsOf(schema));
  for (const family of schema.families) {
    const members = keys.flatMap((key) => new RegExp(`^${family}(\\d+)$`).exec(key)?.[1] ?? []);
    for (const number of members) wanted.add(`${family}_${number}`);
  }
  // Whoever maps a `score` wants it used, and `--map state_*=…` replaces the whole family.
  if (fields.has("score")) wanted.delete("correct");
  for (const field of wanted) {
    if ([field, field.replace(/\d+$/, "*")].some((key) => key in (source.options.map ?? {})))
      continue;
    const names = preset?.columns[field] ?? (schema.onRequest?.includes(field) ? [] : [field]);
    const origins = names.map((name) => findColumns(source, field, name, false)).find(Boolean);
    // One column may serve twice, but an `action` that is mapped to, say, `event_type` is no choice.
    const renamed = field === "action" && schema === eventSchema && taken.has(origins?.[0] ?? -1);
    if (origins && !renamed) fields.set(field, origins);
  }

  const layout = { schema, preset, fields };
  checkRequired(source, layout);
  for (const family of schema.families) checkFamily(source, layout, family);
  const used = new Set([...fields.values()].flat());
  const nameOf = (origin: Origin): string => (typeof origin === "number" ? header[origin] : origin);
  reading.preset = preset?.name;
  reading.mapped = Object.fromEntries(
    [...fields].map(([field, origins]) => [field, [...new Set(origins.map(nameOf))]]),
  );
  reading.ignored = header.filter((name, index) => name !== "" && !used.has(index));
  if (preset) source.notice(`Read with the ${preset.name} preset: ${preset.assumes}.`);
  else noticeLikelyColumns(source, layout);
  return layout;
}

/** The numbered columns of a family, in order. */
export function familyOf({ fields }: Layout, family: string): string[] {
  const members: string[] = [];
  while (fields.has(`${family}_${members.length}`)) members.push(`${family}_${members.length}`);
  return members;
}

function mappedFields(source: Source, schema: Schema): Map<string, Origin[]> {
  const fields = new Map<string, Origin[]>();
  for (const [field, name] of Object.entries(source.options.map ?? {})) {
    const [, family, member] = /^(.*)_(0|[1-9]\d*|\*)$/.exec(field) ?? [];
    if (!fieldsOf(schema).includes(field) && !schema.families.includes(family)) {
      throw unknownField(schema, field, name);
    }
    if (name === "") continue;
    const origins =
      member === "*" ? matchColumns(source.header, name) : findColumns(source, field, name, true);
    if (!origins?.length) {
      const problem = `no column matches --map ${field}=${name}`;
      throw new LogError(
        { file: source.reading.path },
        problem,
        encodingAdvice(source.header) ?? `Choose from ${listed(source.header.map(shown), 40)}`,
      );
    }
    if (member !== "*") fields.set(field, origins);
    else
      for (const [index, origin] of origins.entries()) fields.set(`${family}_${index}`, [origin]);
  }
  return fields;
}

/** No mapping can name a column whose own name was misread. */
function encodingAdvice(header: readonly string[]): string | undefined {
  const garbled = header.find((name) => name.includes("\uFFFD"));
  return (
    garbled &&
    `The name ${shown(garbled)} is not UTF-8: name the file's encoding, as in --encoding windows-1252`
  );
}

function unknownField(schema: Schema, field: string, name: string): OptionError {
  const names = [...fieldsOf(schema), ...schema.families.map((family) => `${family}_0`)];
  const near = closest(field, names);
  const advice = names.includes(name)
    ? `Write ours first: --map ${name}=${field}.`
    : distance(field, near) <= field.length / 3
      ? `Did you mean ${near}?`
      : `Write ours first; its columns are ${names.join(", ")}.`;
  return new OptionError(
    `--map ${field}=${name}: ${schema.title} has no column ${shown(field)}. ${advice}`,
  );
}

function findColumns(
  source: Source,
  field: string,
  name: string | RegExp,
  exactFirst: boolean,
): Origin[] | undefined {
  const { header } = source;
  if (name === "@row" || name === "@file") return [name];
  const text = typeof name === "string" ? name : header.find((each) => name.test(each));
  if (text === undefined) return undefined;
  const exact = exactFirst ? [...header.keys()].filter((index) => header[index] === text) : [];
  const found = exact.length > 0 ? exact : (source.columnsByKey.get(nameKey(text)) ?? []);
  if (found.length > 1 && field !== "skills") {
    const place = { file: source.reading.path, column: text };
    throw new LogError(
      place,
      `${found.length} columns have this name`,
      "Rename or remove all but one",
    );
  }
  if (found.length > 0) return found;
  if (!text.includes("+")) return undefined;
  const pieces = text.split("+").map((piece) => findColumns(source, field, piece, exactFirst));
  return pieces.every(Boolean) ? (pieces.flat() as Origin[]) : undefined;
}

/** The columns that match a pattern with a `*`, by number where they are numbered. */
function matchColumns(header: readonly string[], pattern: string): number[] {
  const [before, after = ""] = pattern.split("*");
  const matches = [...header.keys()].filter(
    (index) => header[index].startsWith(before) && header[index].endsWith(after),
  );
  const numberOf = (index: number): number =>
    Number(header[index].slice(before.length, header[index].length - after.length));
  return matches.some((index) => Number.isNaN(numberOf(index)))
    ? matches
    : matches.sort((a, b) => numberOf(a) - numberOf(b));
}

function checkRequired({ header, reading, options }: Source, { schema, fields }: Layout): void {
  const lacking = schema.required
    .filter((names) => !names.some((name) => fields.has(name)))
    .map(([name]) => name);
  if (lacking.length === 0) return;
  const needs = (each: Schema): string => {
    const names = each.required.map((list) =>
      list.filter((name) => !each.onRequest?.includes(name)).join(" or "),
    );
    return `${each.title} needs ${names.join(", ")}`;
  };
  const takesMap = [eventSchema, decisionSchema, stateSchema].includes(schema);
  const mayBeDecisions = schema === eventSchema && lacking.includes("correct") && !options.kind;
  const rules = mayBeDecisions ? [schema, decisionSchema] : [schema];
  const problem = `there is no column ${lacking.join(" or ")} among ${listed(header.map(shown), 40)} (${rules.map(needs).join("; ")})`;
  // People paste the advice as it stands, and a policy is far poorer without these two.
  const valuable = (schema === eventSchema ? ["timestamp", "skills"] : []).filter(
    (field) => !fields.has(field) && !(field in (options.map ?? {})) && likelyColumn(header, field),
  );
  const guesses = [...lacking, ...valuable]
    .map((field) =>
      field === "state_0"
        ? "state_*=PREFIX*"
        : `${field}=${likelyColumn(header, field) ?? "COLUMN"}`,
    )
    .join(",");
  const remedies = [
    encodingAdvice(header),
    takesMap
      ? `Name yours with --map ${/^[\w=,.]+$/.test(guesses) ? guesses : JSON.stringify(guesses)}`
      : "Rename the columns in the file's header",
    guesses.includes("student_id=COLUMN") &&
      "If each row is a different learner, use --map student_id=@row",
  ];
  throw new LogError({ file: reading.path }, problem, remedies.filter(Boolean).join(". "));
}

function checkFamily({ reading }: Source, layout: Layout, family: string): void {
  const members = new Set(familyOf(layout, family));
  const stray = [...layout.fields.keys()].find(
    (field) => field.startsWith(`${family}_`) && !members.has(field),
  );
  if (stray === undefined) return;
  const remedy = `Number these columns from 0 with no gap, or pass --map "${family}_*=${family}_*" to take them in order`;
  throw new LogError(
    { file: reading.path },
    `there is a ${stray} but no ${family}_${members.size}`,
    remedy,
  );
}

/** An optional column under another name would otherwise be lost without a word. */
function noticeLikelyColumns({ reading, notice }: Source, { schema, fields }: Layout): void {
  for (const field of [...schema.optional, ...schema.families.map((family) => `${family}_0`)]) {
    const absent = !fields.has(field) && !fields.has(`${field}_0`);
    const name = absent ? likelyColumn(reading.ignored, field) : undefined;
    if (name !== undefined)
      notice(
        `Column ${shown(name)} is not read. If it is ${field}, pass --map ${field}=${/^\w+$/.test(name) ? name : shown(name)}.`,
      );
  }
}

function likelyColumn(header: readonly string[], field: string): string | undefined {
  const misspelled = (name: string): boolean =>
    field.length > 7 && distance(nameKey(name), nameKey(field)) === 1;
  return header.find((name) => likelyNames[field]?.test(nameKey(name))) ?? header.find(misspelled);
}
