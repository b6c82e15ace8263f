import { z } from "zod";
import {
  decision,
  outcomeRequest,
  receipt,
  recommendRequest,
  storedDecision,
} from "../messages.ts";

interface Route {
  summary: string;
  access?: "token" | "adminToken";
  body?: z.ZodType;
  /** A schema for JSON, or another media type. */
  answer: z.ZodType | string;
  errors?: Record<number, string>;
}

const rollout = z.looseObject({ revision: z.int(), serving: z.string() });
const failure = z.object({ error: z.string(), code: z.string() });
const badBody = { 400: "The request is not valid.", 413: "The body is too large." };
const unknown = { 404: "There is no such decision." };

const routes: Record<string, Route> = {
  "get /health": {
    summary: "Whether the store answers, and which policy is serving",
    answer: z.object({ status: z.enum(["ok", "degraded"]), policy: z.string() }),
    errors: { 503: "The store does not answer." },
  },
  "post /v1/recommend": {
    summary: "Choose a learner's next item, and store the decision",
    access: "token",
    body: recommendRequest,
    answer: decision,
    errors: { ...badBody, 409: "Every allowed item is locked." },
  },
  "post /v1/outcomes": {
    summary: "Record what came of a decision",
    access: "token",
    body: outcomeRequest,
    answer: receipt,
    errors: { ...badBody, ...unknown, 409: "The decision has a different outcome." },
  },
  "get /v1/decisions/{id}": {
    summary: "A decision, and its outcome",
    access: "token",
    answer: storedDecision,
    errors: unknown,
  },
  "get /metrics": { summary: "Metrics, for Prometheus", access: "token", answer: "text/plain" },
  "get /status": {
    summary: "The rollout and the guardrails",
    access: "token",
    answer: "text/html",
  },
  "get /v1/admin/learners/{id}": {
    summary: "All that is stored about a learner",
    access: "adminToken",
    answer: z.object({ decisions: z.array(storedDecision) }),
  },
  "delete /v1/admin/learners/{id}": {
    summary: "Erase a learner, and count the decisions that were deleted",
    access: "adminToken",
    answer: z.object({ erased: z.int() }),
  },
  "get /v1/admin/rollout": {
    summary: "The latest revisions of the rollout, newest first",
    access: "adminToken",
    answer: z.array(rollout),
  },
  "post /v1/admin/rollback": {
    summary: "End the trial or the shadow, or else return to the policy before",
    access: "adminToken",
    answer: rollout,
    errors: { 409: "There is nothing to roll back." },
  },
};

/** The OpenAPI 3.1 document, from the schemas that check the requests. */
export function openApiDocument(): object {
  const content = (schema: z.ZodType | string): object =>
    typeof schema === "string"
      ? { [schema]: {} }
      : { "application/json": { schema: z.toJSONSchema(schema, { io: "input" }) } };
  const paths: Record<string, object> = {};
  for (const [route, { summary, access, body, answer, errors }] of Object.entries(routes)) {
    const [method, path] = route.split(" ");
    const refusals = access && {
      401: "The token is wrong.",
      403: "No token is set that allows this.",
    };
    const failures = Object.entries({ ...errors, ...refusals }).map(([status, description]) => [
      status,
      { description, content: content(failure) },
    ]);
    const id = { name: "id", in: "path", required: true, schema: { type: "string" } };
    const operation = {
      summary,
      security: access && [{ [access]: [] }],
      parameters: path.includes("{id}") ? [id] : undefined,
      requestBody: body && { required: true, content: content(body) },
      responses: {
        200: { description: "Done.", content: content(answer) },
        ...Object.fromEntries(failures),
      },
    };
    paths[path] = { ...paths[path], [method]: operation };
  }
  const bearer = { type: "http", scheme: "bearer" };
  return {
    openapi: "3.1.0",
    info: { title: "lp", version: "1" },
    paths,
    components: { securitySchemes: { token: bearer, adminToken: bearer } },
  };
}
