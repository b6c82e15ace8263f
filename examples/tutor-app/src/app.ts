import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { createHandler, Recommender, type RecommenderOptions, RequestError } from "@lp/serve";
import { Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { questions as english, prerequisites, type Question } from "./course.ts";
import { practicePage } from "./page.ts";

export interface TutorOptions extends Omit<RecommenderOptions, "catalog"> {
  port: number;
  questions?: readonly Question[];
}

const cookie = { httpOnly: true, sameSite: "Strict", maxAge: 365 * 86_400 } as const;

/** Starts the practice page on loopback, with the recommender's status page at `/status`. */
export async function startTutor({
  port,
  questions = english,
  ...options
}: TutorOptions): Promise<{ url: string; recommender: Recommender; close(): Promise<void> }> {
  const recommender = await Recommender.open({ catalog: questions, prerequisites, ...options });
  const handler = createHandler(recommender);
  const questionOf = (item: string): Question =>
    questions.find(({ id }) => id === item) as Question;
  const skills = [...new Set(questions.flatMap((question) => question.skills))];
  const app = new Hono();

  app.get("/", async (context) => {
    const { learner = randomUUID(), answered = "none" } = getCookie(context);
    setCookie(context, "learner", learner, cookie);
    const goal = skills.find((skill) => skill === context.req.query("goal"));
    // The same requestId gives the same decision, so a reload does not change the question.
    const requestId = `after ${answered}, toward ${goal}`;
    const decision = await recommender.recommend({
      learner,
      requestId,
      goal: goal ? [goal] : [],
      steps: 6,
    });
    const before = await recommender.decision(answered).catch(() => undefined);
    const last = before && {
      question: questionOf(before.item),
      correct: before.outcome?.correct === true,
    };
    return context.html(
      practicePage({ decision, question: questionOf(decision.item), skills, goal, last }),
    );
  });

  app.post("/", async (context) => {
    const form = await context.req.parseBody();
    const { decisionId, learner, item, outcome } = await recommender.decision(
      String(form.decision),
    );
    if (learner !== getCookie(context, "learner"))
      return context.text("That question is not yours.", 403);
    if (!outcome)
      await recommender.record({ decisionId, correct: form.choice === questionOf(item).answer });
    setCookie(context, "answered", decisionId, cookie);
    return context.redirect(`/${new URL(context.req.url).search}`, 303);
  });

  app.get("/status", (context) => handler(context.req.raw));
  app.onError((error, context) => {
    if (error instanceof RequestError) return context.text(error.message, 400);
    throw error;
  });

  const server = serve({ fetch: app.fetch, hostname: "127.0.0.1", port });
  await once(server, "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    recommender,
    async close(): Promise<void> {
      await new Promise((closed) => server.close(closed));
      await recommender.close();
    },
  };
}
