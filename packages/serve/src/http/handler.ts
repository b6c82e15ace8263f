import { isLpError } from "@lp/core";
import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { RequestError } from "../errors.ts";
import { learnerId, parse } from "../messages.ts";
import type { Recommender } from "../recommender.ts";
import { rollBack } from "../rollout/promote.ts";
import { guards, type Tokens } from "./access.ts";
import { createMetrics } from "./metrics.ts";
import { openApiDocument } from "./openapi.ts";

/** What {@link createHandler} takes. */
export interface HandlerOptions extends Tokens {
  /** Told of faults on the server's side, and never of a request's contents. */
  onNotice?: (message: string) => void;
}

/** A handler in the form that Hono, Deno, Bun and Next.js take. */
export type Handler = (request: Request) => Response | Promise<Response>;

const mostBytes = 2 ** 20;
const statuses = { invalid: 400, "not-found": 404, conflict: 409, blocked: 409 } as const;

/** The HTTP interface, as a function from a `Request` to a `Response`. */
export function createHandler(recommender: Recommender, options: HandlerOptions = {}): Handler {
  const { platform, monitor, admin } = guards(options);
  const { store } = recommender;
  const metrics = createMetrics(recommender);
  const timed =
    (route: string): MiddlewareHandler =>
    async (context, next) => {
      const start = performance.now();
      await next();
      metrics.request(route, context.res.status, (performance.now() - start) / 1000);
    };
  const learnerIn = (context: Context): string => parse(learnerId, context.req.param("id"));
  const app = new Hono();

  app.post("/v1/recommend", timed("recommend"), platform, limitBody, async (context) => {
    const decision = await recommender.recommend(await bodyOf(context));
    metrics.decision(decision);
    return context.json(decision);
  });
  app.post("/v1/outcomes", timed("outcomes"), platform, limitBody, async (context) => {
    const receipt = await recommender.record(await bodyOf(context));
    metrics.outcome(receipt);
    return context.json(receipt);
  });
  app.get("/v1/decisions/:id", timed("decisions"), platform, async (context) =>
    context.json(await recommender.decision(context.req.param("id"))),
  );

  app.get("/health", async (context) => {
    const { rollout, problem } = recommender.state;
    return store.registry.rollout().then(
      () => context.json({ status: problem ? "degraded" : "ok", policy: rollout.serving }),
      () => context.json({ error: "The store does not answer.", code: "unavailable" }, 503),
    );
  });
  app.get("/openapi.json", (context) => context.json(openApiDocument()));
  app.get("/metrics", monitor, async (context) =>
    context.body(await metrics.text(), 200, { "Content-Type": metrics.contentType }),
  );
  app.get("/status", monitor, async (context) =>
    context.html(await (await import("./status.ts")).statusPage(recommender)),
  );

  app.use("/v1/admin/*", admin);
  app.get("/v1/admin/learners/:id", async (context) =>
    context.json({ decisions: await store.records.exportLearner(learnerIn(context)) }),
  );
  app.delete("/v1/admin/learners/:id", async (context) =>
    context.json({ erased: await recommender.erase(learnerIn(context)) }),
  );
  app.get("/v1/admin/rollout", async (context) => context.json(await store.registry.history(100)));
  app.post("/v1/admin/rollback", async (context) => {
    const rollout = await rollBack(store);
    await recommender.refresh();
    return context.json(rollout);
  });

  app.notFound((context) =>
    context.json(
      {
        error:
          "There is no such route for this method. Start with POST /v1/recommend; /openapi.json lists them all.",
        code: "not-found",
      },
      404,
    ),
  );
  app.onError((error, context) => {
    if (error instanceof HTTPException)
      return context.json({ error: error.message, code: "refused" }, error.status);
    if (error instanceof RequestError || (isLpError(error) && error.name === "OptionError")) {
      const code = error instanceof RequestError ? error.code : "invalid";
      return context.json({ error: error.message, code }, statuses[code]);
    }
    options.onNotice?.(`A request failed: ${error.message}`);
    return context.json({ error: "The service failed. Try again.", code: "unavailable" }, 503);
  });
  return (request) => app.fetch(request);
}

function tooLarge(): never {
  throw new HTTPException(413, {
    message: `The body is over ${mostBytes} bytes. Send fewer allowed items.`,
  });
}

const limitStream = bodyLimit({ maxSize: mostBytes, onError: tooLarge });

/** Hono's own check opens a stream for every body, which takes longer than a decision does. */
const limitBody: MiddlewareHandler = (context, next) => {
  const length = context.req.header("content-length");
  if (length === undefined || context.req.header("transfer-encoding"))
    return limitStream(context, next);
  return Number(length) <= mostBytes ? next() : tooLarge();
};

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** The recommender checks the shape. Bytes that are not UTF-8 could make two learners into one. */
async function bodyOf<Body>(context: Context): Promise<Body> {
  try {
    return JSON.parse(utf8.decode(await context.req.arrayBuffer()));
  } catch {
    throw new RequestError("invalid", "The body is not JSON in UTF-8.");
  }
}
