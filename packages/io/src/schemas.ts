/** The columns of one kind of table. */
export interface Schema {
  /** As in "an event log". */
  title: string;
  /** The table must have one column from each list. */
  required: readonly (readonly string[])[];
  optional: readonly string[];
  /** Prefixes of numbered columns: `state` stands for `state_0`, `state_1`, … */
  families: readonly string[];
  /** Columns that are read only when a preset or a mapping names them. */
  onRequest?: readonly string[];
}

export const eventSchema: Schema = {
  title: "an event log",
  required: [["student_id"], ["content_id"], ["correct", "score", "answer"]],
  optional: [
    "timestamp",
    "skills",
    "event_type",
    "time_on_task",
    "hint_count",
    "course_id",
    "clicks",
    "completed",
    "rating",
    "action",
    "propensity",
    "max_score",
    "order",
  ],
  families: [],
  onRequest: ["answer", "order"],
};

export const decisionSchema: Schema = {
  title: "a decision log",
  required: [["student_id"], ["action"], ["reward"]],
  optional: ["episode", "step", "propensity", "terminal"],
  families: ["state", "mask", "target", "q", "propensity"],
};

export const stateSchema: Schema = {
  title: "a table of states",
  required: [["state_0"]],
  optional: [],
  families: ["state", "mask"],
};

export const catalogSchema: Schema = {
  title: "a catalog",
  required: [["content_id"], ["skills"]],
  optional: ["difficulty", "type", "title"],
  families: [],
};

export const graphSchema: Schema = {
  title: "a table of prerequisites",
  required: [["prerequisite"], ["skill"]],
  optional: [],
  families: [],
};

export const answerKeySchema: Schema = {
  title: "an answer key",
  required: [["question_id"], ["correct_answer"]],
  optional: ["tags"],
  families: [],
};

/**
 * What platforms often call each column, as patterns over `nameKey`s. They are only ever
 * suggested: a column called `time` may be a moment or a duration.
 */
export const likelyNames: Readonly<Record<string, RegExp>> = {
  student_id: /^(anon)?(user|student|learner|pupil|person)(id|name)?$|^uid$/,
  content_id: /^(item|question|problem|exercise|content|resource|activity|task)(id|name)?$|^qid$/,
  correct: /^(is|answered)?correct(ly|ness)?$|^(outcome|result|success|grade)$/,
  timestamp:
    /^(ts|(event|start|submit|submission)?(date|time|datetime|timestamp))$|(creat|answer|submitt|start)ed(at|on)$/,
  skills: /^(skill|kc|concept|topic|tag|knowledgecomponent)(s|ids?|name)?$/,
  time_on_task: /^(duration|elapsed|responsetime|timespent|timetaken|timeontask)/,
  hint_count: /^(num|n)?hints?(used)?$/,
  propensity: /propensit|^(pscore|prob|probability|actionprob|actionprobability)$/,
  action: /^(arm|treatment|itemid|actionid)$/,
  reward: /^(click|rewards|return)$/,
  episode: /^(episode|session|trajectory)(id)?$/,
  step: /^(t|timestep|stepid|stepindex|stepnumber)$/,
  terminal: /^(done|terminated|isterminal|terminals)$/,
  state_0: /^(state|states|obs|observation|observations|features?)0?$/,
  prerequisite: /^(from|source|prereq|parent|requires)/,
  skill: /^(to|target|child)/,
};

export function fieldsOf({ required, optional }: Schema): string[] {
  return [...required.flat(), ...optional];
}
