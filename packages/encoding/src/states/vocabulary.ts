import { type CatalogItem, OptionError } from "@lp/core";
import type { EventLog } from "../clean.ts";
import { compareText, splitSkills } from "../columns.ts";
import { quantile } from "../scaler.ts";
import { type EventKind, eventKinds, kindOfWord, kinds } from "./actions.ts";
import {
  type EncodedEventType,
  type EncodedItem,
  type EventEncoding,
  lastOrder,
} from "./encoding.ts";
import { kindsOfType, skillsOrSelf } from "./inventory.ts";
import type { Span } from "./sample.ts";

/** The event types of the rows in `spans`, commonest first, with their kinds and mean outcomes. */
export function fitEventTypes(
  log: EventLog,
  spans: readonly Span[],
  given: Readonly<Record<string, EventKind>>,
  onNotice?: (message: string) => void,
): EncodedEventType[] {
  const stated = new Map(Object.entries(given));
  for (const [name, kind] of stated) {
    if (eventKinds.includes(kind)) continue;
    const got = `${JSON.stringify(name)} is mapped to ${JSON.stringify(kind)}`;
    throw new OptionError(`In eventTypes, ${got}. Use one of: ${eventKinds.join(", ")}.`);
  }
  const names = ["", ...(log.eventType?.values ?? [])];
  const tallies = names.map((name) => ({ name, count: 0, answers: 0, sum: 0 }));
  for (const { start, end } of spans) {
    for (let row = start; row < end; row++) {
      const tally = tallies[log.eventType ? log.eventType.codes[row] + 1 : 0];
      tally.count++;
      if (Number.isNaN(log.outcome[row])) continue;
      tally.answers++;
      tally.sum += log.outcome[row];
    }
  }
  const used = tallies
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count || compareText(a.name, b.name));
  const guessed: string[] = [];
  const types = used.map(({ name, answers, sum }) => {
    const known = stated.get(name) ?? kindOfWord(name);
    const kind = known ?? (answers > 0 ? "attempt" : "other");
    if (!known) guessed.push(`${JSON.stringify(name)} as ${kind}`);
    stated.delete(name);
    const meanOutcome = answers > 0 ? Math.fround(sum / answers) : 0.5;
    return { name, kind, meanOutcome, medianSeconds: 0 };
  });
  if (guessed.length > 0) {
    const list = `${guessed.slice(0, 10).join(", ")}${guessed.length > 10 ? ", …" : ""}`;
    onNotice?.(
      `Unfamiliar event types were read by whether they have outcomes: ${list}. Set eventTypes to say otherwise.`,
    );
  }
  const unused = [...stated].map(([name, kind]) => ({
    name,
    kind,
    meanOutcome: 0.5,
    medianSeconds: 0,
  }));
  return [...types, ...unused];
}

interface ItemTally {
  count: number;
  kinds: number;
  /** By the code of a value in the `skills` column. */
  skills: Map<number, number>;
  courses: Set<number>;
}

/** The items of the catalog and of the rows in `spans`, by id. Their difficulties are still 0. */
export function fitItems(
  log: EventLog,
  spans: readonly Span[],
  eventTypes: readonly EncodedEventType[],
  catalog: ReadonlyMap<string, CatalogItem>,
): EncodedItem[] {
  const kindByName = new Map(eventTypes.map(({ name, kind }) => [name, eventKinds.indexOf(kind)]));
  const kindByCode = ["", ...(log.eventType?.values ?? [])].map(
    (name) => kindByName.get(name) ?? 0,
  );
  const tallies = new Array<ItemTally | undefined>(log.item.values.length).fill(undefined);
  for (const { start, end } of spans) {
    for (let row = start; row < end; row++) {
      const code = log.item.codes[row];
      const kind = kindByCode[log.eventType ? log.eventType.codes[row] + 1 : 0];
      if (code < 0 || kind === kinds.other) continue;
      tallies[code] ??= { count: 0, kinds: 0, skills: new Map(), courses: new Set() };
      const tally = tallies[code];
      tally.count++;
      tally.kinds |= 1 << (kind === kinds.hint ? kinds.attempt : kind);
      const skills = log.skills?.codes[row] ?? -1;
      if (skills >= 0) tally.skills.set(skills, (tally.skills.get(skills) ?? 0) + 1);
      if (log.course && log.course.codes[row] >= 0) tally.courses.add(log.course.codes[row]);
    }
  }

  const tallyOf = new Map<string, ItemTally | undefined>(
    [...catalog.keys()].map((id) => [id, undefined]),
  );
  for (const [code, tally] of tallies.entries())
    if (tally) tallyOf.set(log.item.values[code], tally);
  return [...tallyOf.keys()].sort(compareText).map((id) => {
    const [tally, listed] = [tallyOf.get(id), catalog.get(id)];
    const [commonest] = [...(tally?.skills ?? [])]
      .map(([code, count]) => ({ text: log.skills?.values[code] ?? "", count }))
      .sort((a, b) => b.count - a.count || compareText(a.text, b.text));
    const skills = listed?.skills.length ? listed.skills : splitSkills(commonest?.text ?? "");
    const courses = [...(tally?.courses ?? [])].map((code) => log.course?.values[code] ?? "");
    return {
      id,
      skills: skillsOrSelf(id, skills),
      ...(listed?.type ? { type: listed.type } : {}),
      difficulty: 0,
      kinds: tally
        ? eventKinds.filter((_, kind) => tally.kinds & (1 << kind))
        : kindsOfType(listed?.type),
      courses: courses.sort(compareText),
      count: tally?.count ?? 0,
      order: lastOrder,
    };
  });
}

/** Sets each event type's median time on task, and each content type's 99th percentile. */
export function fitTimes(log: EventLog, spans: readonly Span[], encoding: EventEncoding): void {
  const { timeOnTask, eventType } = log;
  if (!timeOnTask) return;
  const typeOf = new Map(encoding.items.map(({ id, type }) => [id, type]));
  const contentTypes = log.item.values.map((id) => typeOf.get(id));
  const byEvent = new Map<string, number[]>();
  const byContent = new Map<string, number[]>();
  const add = (groups: Map<string, number[]>, name: string, seconds: number): void => {
    if (groups.get(name)?.push(seconds) === undefined) groups.set(name, [seconds]);
  };
  for (const { start, end } of spans) {
    for (let row = start; row < end; row++) {
      if (!(timeOnTask[row] > 0 && timeOnTask[row] < Infinity)) continue;
      const name = eventType?.values[eventType.codes[row]] ?? "";
      add(byEvent, name, timeOnTask[row]);
      add(byContent, contentTypes[log.item.codes[row]] ?? name, timeOnTask[row]);
    }
  }
  const at = (seconds: number[], share: number): number =>
    quantile(Float32Array.from(seconds).sort(), share);
  for (const type of encoding.eventTypes)
    type.medianSeconds = at(byEvent.get(type.name) ?? [0], 0.5);
  encoding.timeCaps = [...byContent]
    .map(([contentType, seconds]) => ({ contentType, seconds: at(seconds, 0.99) }))
    .sort((a, b) => compareText(a.contentType, b.contentType));
}
