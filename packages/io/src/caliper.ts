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

/** Events, after IMS Caliper Analytics 1.1 and 1.2. */
export class CaliperEvents implements RecordReader {
  readonly preset = "caliper";
  private readonly records: JsonObject[] = [];
  /** An entity may be described in one place and named by its IRI in another. */
  private readonly entities = new Map<string, JsonObject>();

  add(record: JsonObject, place: LogPlace): void {
    const lacking = ["actor", "action", "object", "eventTime"].find((key) => !record[key]);
    if (isEvent(record) && lacking) {
      const remedy = "Export whole events: Caliper requires an actor, action, object and eventTime";
      throw new LogError({ ...place, column: lacking }, "expected a value", remedy);
    }
    this.remember(record);
    this.records.push(record);
  }

  rows(): EventRow[] {
    const seen = new Set<string>();
    const rows = this.records.map((record): EventRow & { attempt?: string } => {
      if (!isEvent(record)) return { skip: "describes an entity" };
      const id = textOf(record.id);
      if (id !== undefined && seen.has(id)) return { skip: "repeats an event's id" };
      if (id !== undefined) seen.add(id);
      return this.toRow(record);
    });
    // One attempt is one event: its latest grade or, until it has one, its completion.
    const rank = (index: number): number =>
      rows[index].score === undefined
        ? -Infinity
        : Date.parse(String(this.records[index].eventTime));
    const standing = new Map<string, number>();
    rows.forEach(({ attempt }, index) => {
      if (attempt === undefined) return;
      const rival = standing.get(attempt);
      const wins = rival === undefined || rank(index) >= rank(rival);
      if (wins) standing.set(attempt, index);
      if (rival !== undefined)
        rows[wins ? rival : index].skip = "is replaced by the attempt's latest grade";
    });
    return rows;
  }

  private toRow(event: JsonObject): EventRow & { attempt?: string } {
    const type = termOf(event.type ?? event["@type"]);
    const action = termOf(event.action);
    const [actor, object, generated] = [event.actor, event.object, event.generated].map(
      this.entity,
    );
    const graded = action === "Graded";
    const studied = type === "ViewEvent" || (type === "MediaEvent" && action === "Ended");
    const answered = type === "AssessmentItemEvent" && action === "Completed";
    if (!graded && !studied && !answered) return { skip: "is neither an answer nor study" };

    const attempt =
      [object, generated, this.entity(generated.attempt)].find(
        (entity) => termOf(entity.type ?? entity["@type"]) === "Attempt" || "assignable" in entity,
      ) ?? {};
    if (graded && attempt.assignable === undefined && !isObject(event.object)) {
      return { skip: "grades an attempt that the log does not describe" };
    }
    const item = attempt.assignable === undefined ? object : this.entity(attempt.assignable);
    // The actor of a grade is the grader. Version 1.0 called an attempt's learner its actor.
    const learner = graded ? this.entity(attempt.assignee ?? attempt.actor) : actor;
    const objectives = listOf(item.learningObjectives).map((objective) =>
      idOf(this.entity(objective)),
    );
    const skills = objectives.length > 0 ? objectives : listOf(item.keywords);
    const score = generated.scoreGiven ?? generated.resultScore ?? generated.totalScore;
    return {
      attempt:
        studied || !idOf(attempt) ? undefined : JSON.stringify([attempt, item, learner].map(idOf)),
      student_id: idOf(learner),
      timestamp: (graded ? attempt.endedAtTime : undefined) ?? event.eventTime, // Grading may come days later.
      content_id: idOf(item),
      skills: skills.length > 0 ? skills : undefined,
      event_type: studied ? "instruction" : "attempt",
      score: score ?? undefined,
      max_score: generated.maxScore ?? generated.maxResultScore ?? item.maxScore,
      time_on_task: attempt.duration ?? (answered ? generated.duration : undefined),
      course_id: idOf(this.entity(event.group)),
    };
  }

  /** All that is known of an entity, with what `reference` itself says on top. */
  private readonly entity = (reference: unknown): JsonObject => {
    const given = typeof reference === "string" ? { id: reference } : objectOf(reference);
    return { ...this.entities.get(idOf(given) ?? ""), ...given };
  };

  private remember(value: unknown): void {
    if (typeof value !== "object" || value === null) return;
    const id = isObject(value) && !isEvent(value) ? idOf(value) : undefined;
    if (id !== undefined) this.entities.set(id, this.entity(value));
    for (const child of Object.values(value)) this.remember(child);
  }
}

function isEvent(record: JsonObject): boolean {
  return "eventTime" in record || termOf(record.type ?? record["@type"]).endsWith("Event");
}

function idOf(entity: JsonObject): string | undefined {
  return textOf(entity.id ?? entity["@id"]);
}

/** A term, whether it is written alone or as the end of an IRI. */
function termOf(value: unknown): string {
  return textOf(value)?.split(/[/#]/).at(-1) ?? "";
}
