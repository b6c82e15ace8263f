import { z } from "zod";
import { RequestError } from "./errors.ts";

// Neither database keeps a NUL or half a surrogate pair, so two such ids could become one.
const name = z
  .string()
  .min(1)
  .max(256)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), "Expected text with no control characters");
const id = z.union([name, z.int().transform(String)], {
  error: "Expected an id: text of 1 to 256 characters, or a whole number",
});
const share = z.number().min(0).max(1);
const amount = z.number().min(0).max(1e9);

export const learnerId = id;

export const recommendRequest = z.strictObject({
  learner: id,
  requestId: id.optional().describe("Send it again with a retry, to get the same decision."),
  allowed: z.array(id).max(50_000).optional().describe("The only items that may be chosen."),
  goal: z.array(id).max(1000).optional().describe("Skills to reach."),
  course: id.optional().describe("A change of course starts a new session."),
  steps: z.int().min(1).max(20).optional().describe("Also return a path this long, and mastery."),
  time: z
    .int()
    .min(1e11, "Expected milliseconds since 1970, not seconds")
    .optional()
    .describe("Milliseconds since 1970. By default, now."),
});

const outcomeFields = {
  correct: z.union([z.boolean(), share], { error: "Expected true, false, 1 or 0" }).optional(),
  score: z
    .number()
    .min(0)
    .max(1, "Expected 0 to 1, so divide it by the full marks")
    .optional()
    .describe("Partial credit, in place of correct."),
  completed: z
    .union([z.boolean(), share])
    .optional()
    .describe("For an item with no answer: 1 if it was finished, 0 if it was shown and left."),
  timeOnTask: amount.optional().describe("Seconds."),
  hints: amount.optional(),
  clicks: amount.optional(),
  rating: amount.optional(),
};
const outcome = z.object(outcomeFields);

export const outcomeRequest = z
  .strictObject({ decisionId: name, ...outcomeFields })
  .refine(
    ({ correct, score, completed }) => (correct ?? score ?? completed) !== undefined,
    "Give correct, score or completed",
  )
  .refine(
    ({ correct, score }) => correct === undefined || score === undefined,
    "Give correct or score, not both",
  );

export const receipt = z.object({
  decisionId: z.string(),
  status: z.enum(["recorded", "duplicate"]),
});

const shown = {
  item: z.string(),
  eventType: z.string().describe("How to present the item, such as attempt or worked_example."),
};

export const decision = z.object({
  decisionId: z.string(),
  learner: z.string(),
  time: z.number(),
  ...shown,
  title: z.string().optional(),
  propensity: share.describe("The probability of this item, after every guardrail and fallback."),
  reasons: z.array(z.string()),
  policy: z.string().describe("The version of the model that chose, or cold-start."),
  action: z.string().optional().describe("The kind of step, for a policy that chooses one first."),
  actionPropensity: share.optional().describe("The probability of that action."),
  actions: z.record(z.string(), share).optional().describe("The probability of every action."),
  candidates: z
    .array(z.object({ ...shown, probability: share }))
    .describe(
      "The chosen item and the 50 likeliest; under a fitted item rule, those of its action.",
    ),
  complete: z.boolean().describe("The goal is met, so the item is for review."),
  guardrails: z.array(z.string()).describe("Those that were in force."),
  fallback: z.boolean().describe("The model had nothing to offer, so the heuristic chose."),
  shadow: z
    .object({ policy: z.string(), ...shown, propensity: share })
    .optional()
    .describe("What the policy in shadow would have served."),
  path: z
    .array(z.object({ item: z.string(), title: z.string().optional() }))
    .optional()
    .describe("The item, and those likeliest to follow if all goes well."),
  mastery: z.array(z.object({ skill: z.string(), mastery: share })).optional(),
  goal: z.array(z.string()).optional(),
  allowed: z.array(z.string()).optional(),
  course: z.string().optional(),
});

export const storedDecision = decision.extend({
  outcome: outcome.nullable(),
  received: z.number().optional().describe("When the outcome came, in milliseconds since 1970."),
});

/** What `recommend` takes. Only `learner` is required. */
export type RecommendRequest = z.input<typeof recommendRequest>;
/** What `record` takes: a `decisionId`, and `correct`, `score` or `completed`. */
export type OutcomeRequest = z.input<typeof outcomeRequest>;
/** What came of a decision, as it was reported. */
export type Outcome = z.output<typeof outcome>;
/** Says whether an outcome was new. */
export type Receipt = z.output<typeof receipt>;
/** An item for a learner, with its probability and its reasons. */
export type Decision = z.output<typeof decision>;
/** A decision, with its `outcome` or `null`. */
export type StoredDecision = z.output<typeof storedDecision>;

/** Checks what a caller sent, and names the first few faults. A field that is null is left out. */
export function parse<Value>(schema: z.ZodType<Value>, input: unknown): Value {
  const isObject = typeof input === "object" && input !== null && !Array.isArray(input);
  const result = schema.safeParse(
    isObject
      ? Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null))
      : input,
  );
  if (result.success) return result.data;
  const faults = result.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.join(".") || "The request"}: ${message.slice(0, 200)}.`);
  throw new RequestError("invalid", faults.join(" "));
}
