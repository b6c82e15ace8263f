import { OptionError } from "@lp/core";
import { nameKey } from "./header.ts";

/** How one platform's export becomes an event log. */
export interface Preset {
  name: string;
  /** A header is this preset's if it has every column of one of these lists. */
  signatures: readonly (readonly string[])[];
  /** For each column of an event log, where it may be. The first that the file has is taken. */
  columns: Readonly<Record<string, readonly (string | RegExp)[]>>;
  /** What a reader of the results should know. */
  assumes: string;
  /** Columns whose durations are in milliseconds, though their names do not say so. */
  milliseconds?: readonly string[];
  missing?: readonly string[];
  skillSeparator?: RegExp;
  /** More words for outcomes. `NaN` means that nothing was assessed. */
  outcomes?: Readonly<Record<string, number>>;
  /** The words of the `event_type` column that stand for each type. Any other is `other`. */
  eventTypes?: Readonly<Record<string, readonly string[]>>;
  /** A quote is an ordinary character, and a row may leave off its last, empty cells. */
  bareCells?: boolean;
}

/** Where EdNet keeps each question's right answer and skills. */
export const answerKeyFile = "questions.csv";

const dataShop = {
  missing: ["."],
  skillSeparator: /~~/,
  bareCells: true,
} as const;

const none = Number.NaN;

/** Older Cognitive Tutors wrote OK, ERROR and BUG. */
const dataShopVerdicts = { ok: 1, error: 0, bug: 0, study: none, unknown: none, ungraded: none };

const dataShopColumns = {
  student_id: ["Anon Student Id"],
  content_id: ["Problem Name+Step Name", "Problem Name"],
  // DataShop adds two models of its own, with one skill in all or one for each step.
  skills: ["KC (Default)", /^KC ?\((?!Single-KC|Unique-step)/i, /^KC ?\(/i],
} as const;

export const presets: readonly Preset[] = [
  {
    name: "assistments",
    signatures: [
      ["order_id", "user_id", "problem_id", "correct"],
      ["problem_log_id", "user_id", "problem_id", "correct"],
    ],
    columns: {
      student_id: ["user_id"],
      content_id: ["problem_id"],
      order: ["order_id", "problem_log_id"],
      timestamp: ["timestamp", "start_time"],
      skills: ["skill_id", "skill_name", "skill"],
      time_on_task: ["ms_first_response"],
    },
    skillSeparator: /;|(?<=\d)_(?=\d)/,
    assumes: "an answer that is repeated for each of its skills is one event",
  },
  {
    name: "datashop-steps",
    signatures: [
      ["Anon Student Id", "Problem Name", "First Attempt"],
      ["Anon Student Id", "Problem Name", "Correct First Attempt"],
    ],
    columns: {
      ...dataShopColumns,
      timestamp: [
        "Step Start Time+First Transaction Time",
        "First Transaction Time",
        "Step Start Time",
      ],
      correct: ["First Attempt", "Correct First Attempt"],
      time_on_task: ["Step Duration (sec)"],
      hint_count: ["Hints"],
    },
    ...dataShop,
    outcomes: { ...dataShopVerdicts, hint: 0 },
    assumes: "an item is a step of a problem, and a step that began with a hint was wrong",
  },
  {
    name: "datashop-transactions",
    signatures: [["Anon Student Id", "Problem Name", "Outcome"]],
    columns: {
      ...dataShopColumns,
      timestamp: ["Time"],
      correct: ["Outcome"],
      event_type: ["Outcome"],
      time_on_task: ["Duration (sec)"],
      action: [], // DataShop's "Action" is what the learner did in the interface.
    },
    ...dataShop,
    outcomes: { ...dataShopVerdicts, hint: none, initial_hint: none, hint_level_change: none },
    eventTypes: {
      attempt: ["correct", "incorrect", "ok", "error", "bug"],
      hint: ["hint", "initial_hint", "hint_level_change"],
      instruction: ["study"],
    },
    assumes:
      "an item is a step of a problem; HINT, STUDY and blank rows are events with no outcome",
  },
  {
    name: "ednet-kt1",
    signatures: [["solving_id", "question_id", "user_answer"]],
    columns: {
      student_id: ["user_id", "student_id", "@file"],
      content_id: ["question_id"],
      answer: ["user_answer"],
      time_on_task: ["elapsed_time"],
    },
    milliseconds: ["elapsed_time"],
    missing: ["-1"],
    assumes: `answers are marked against ${answerKeyFile}, and a blank one is wrong`,
  },
  {
    name: "xapi",
    signatures: [],
    columns: {},
    assumes:
      "the outcome is result.success or else the score; experienced, read and watched are instruction",
  },
  {
    name: "caliper",
    signatures: [],
    columns: {},
    assumes: "an attempt is one event, with its latest grade; views are instruction",
  },
];

/** The preset called `name` or, with no name, the one that `header` belongs to. */
export function choosePreset(header: readonly string[], name?: string): Preset | undefined {
  if (name === "none") return undefined;
  if (name === undefined) {
    const keys = new Set(header.map(nameKey));
    const hasAll = (names: readonly string[]): boolean =>
      names.every((each) => keys.has(nameKey(each)));
    if (hasAll(["student_id", "content_id"])) return undefined;
    return presets.find(({ signatures }) => signatures.some(hasAll));
  }
  const preset = presets.find((each) => each.name === name);
  if (preset) return preset;
  const names = presets.map((each) => each.name).join(", ");
  throw new OptionError(`There is no preset "${name}". Choose from ${names}, or none.`);
}
