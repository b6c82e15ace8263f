import { createHash } from "node:crypto";
import { LogError, type LogPlace } from "@lp/core";
import {
  type EventRow,
  isObject,
  type JsonObject,
  listOf,
  objectOf,
  type RecordReader,
  textOf,
} from "./records.ts";

const voidingVerb = "http://adlnet.gov/expapi/verbs/voided";
const answeringVerb = /[/#](answered|responded)$/i;
const studyingVerb = /[/#](experienced|read|viewed|watched|listened|listen|watch)$/i;

/** Statements, after part two of the xAPI specification, version 1.0.3. */
export class XapiStatements implements RecordReader {
  readonly preset = "xapi";
  private readonly all: EventRow[] = [];
  private readonly byId = new Map<string, EventRow>();
  private readonly voided = new Set<string>();

  add(record: JsonObject, place: LogPlace): void {
    const statement = isObject(record.statement) ? record.statement : record;
    const lacking = ["actor", "verb", "object"].find((key) => !isObject(statement[key]));
    if (lacking) {
      const remedy = "Export whole statements: xAPI requires an actor, a verb and an object";
      throw new LogError({ ...place, column: lacking }, "expected a JSON object", remedy);
    }
    const id = textOf(statement.id)?.toLowerCase();
    if (id !== undefined && this.byId.has(id)) {
      this.all.push({ skip: "repeats a statement's id" });
      return;
    }
    const voids = objectOf(statement.verb).id === voidingVerb;
    if (voids) this.voided.add(String(objectOf(statement.object).id).toLowerCase());
    const row = voids ? { skip: "voids a statement" } : toRow(statement, place);
    if (id !== undefined) this.byId.set(id, voids ? {} : row); // A voiding cannot itself be voided.
    this.all.push(row);
  }

  rows(): EventRow[] {
    for (const id of this.voided) Object.assign(this.byId.get(id) ?? {}, { skip: "was voided" });
    // `mbox_sha1sum` is the hash of an `mbox`, so the two name one learner.
    const learners = [...new Set(this.all.map((row) => String(row.student_id)))];
    const mailboxes = new Map<unknown, string>(
      learners
        .filter((learner) => learner.startsWith("mailto:"))
        .map((mailbox) => [createHash("sha1").update(mailbox).digest("hex"), mailbox]),
    );
    for (const row of this.all) row.student_id = mailboxes.get(row.student_id) ?? row.student_id;
    return this.all;
  }
}

function toRow(statement: JsonObject, place: LogPlace): EventRow {
  const object = objectOf(statement.object);
  if ((object.objectType ?? "Activity") !== "Activity") return { skip: "is not about an activity" };
  const verb = String(objectOf(statement.verb).id);
  const result = objectOf(statement.result);
  const score = readScore(objectOf(result.score), place);
  const assessed = (result.success ?? score.score) !== undefined || answeringVerb.test(verb);
  if (!assessed && !studyingVerb.test(verb)) return { skip: "is neither an answer nor study" };

  const context = objectOf(statement.context);
  const related = Object.values(objectOf(context.contextActivities)).flatMap(listOf).map(objectOf);
  const idsOfType = (type: RegExp): unknown[] =>
    related
      .filter(({ definition }) => type.test(String(objectOf(definition).type)))
      .map(({ id }) => id);
  const extensions = [objectOf(object.definition), context].flatMap(({ extensions }) =>
    Object.entries(objectOf(extensions)),
  );
  const skills = [
    ...idsOfType(/(objective|competency|skill)$/i),
    ...extensions.flatMap(([key, value]) => (/[/#:]skills?$/i.test(key) ? listOf(value) : [])),
  ];
  return {
    student_id: identify(objectOf(statement.actor)),
    timestamp: statement.timestamp ?? statement.stored,
    content_id: object.id,
    skills: skills.length > 0 ? skills : undefined,
    event_type: assessed ? "attempt" : "instruction",
    correct: result.success,
    ...score,
    time_on_task: result.duration,
    completed: result.completion,
    course_id: idsOfType(/[/#]course$/i)[0],
  };
}

/** An agent's inverse functional identifier. A name is none, so an anonymous group has none. */
function identify(actor: JsonObject): string | undefined {
  const { homePage, name } = objectOf(actor.account);
  return (
    textOf(actor.mbox)?.toLowerCase() ??
    textOf(actor.mbox_sha1sum)?.toLowerCase() ??
    textOf(actor.openid) ??
    ((name ?? "") === "" ? undefined : `${name} at ${homePage}`)
  );
}

function readScore({ scaled, raw, min, max }: JsonObject, place: LogPlace): EventRow {
  if (typeof scaled === "number") {
    // A negative score is a penalty for a wrong answer.
    if (Math.abs(scaled) <= 1) return { score: Math.max(scaled, 0), max_score: 1 };
    const remedy = "Put points in result.score.raw, with their min and max";
    throw new LogError(
      { ...place, column: "result.score.scaled" },
      `expected −1 to 1, got ${scaled}`,
      remedy,
    );
  }
  if ((scaled ?? null) !== null) return { score: scaled, max_score: 1 };
  if (typeof raw !== "number" || typeof min !== "number" || typeof max !== "number") {
    return { score: raw ?? undefined, max_score: max };
  }
  return { score: raw - min, max_score: max - min };
}
