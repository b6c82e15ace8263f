import { once } from "node:events";
import { existsSync } from "node:fs";
import { request } from "node:http";
import { createHandler, listen } from "@lp/serve";
import { expect, onTestFinished, test } from "vitest";
import { storedDecision } from "../src/messages.ts";
import { catalog, open, scratch } from "./setup.ts";

const [token, adminToken] = ["platform-0123456789", "administrator-0123456789"];

async function service(options) {
  const recommender = await open();
  const handler = createHandler(recommender, options);
  const call = (route, body, headers) => {
    const [method, path] = route.split(" ");
    const sent =
      typeof body === "object" && !ArrayBuffer.isView(body) ? JSON.stringify(body) : body;
    return handler(new Request(new URL(path, "http://localhost"), { method, body: sent, headers }));
  };
  return { recommender, call, json: async (...args) => (await call(...args)).json() };
}

test("the four routes of the contract", async () => {
  const { json } = await service();
  expect(await json("GET /health")).toEqual({ status: "ok", policy: "cold-start" });
  const decision = await json("POST /v1/recommend", { learner: 42, goal: null });
  const { decisionId } = decision;
  expect(await json(`GET /v1/decisions/${decisionId}`)).toEqual({
    ...decision,
    learner: "42",
    outcome: null,
  });
  expect(await json("POST /v1/outcomes", { decisionId, correct: false })).toEqual({
    decisionId,
    status: "recorded",
  });
  expect(
    storedDecision.strict().parse(await json(`GET /v1/decisions/${decisionId}`)).outcome,
  ).toEqual({ correct: false });
});

test.each([
  ["POST /v1/recommend", "{", 400, /not JSON/],
  ["POST /v1/recommend", Buffer.from('{"learner":"Jos\xe9"}', "latin1"), 400, /UTF-8/],
  ["POST /v1/recommend", "null", 400, /expected object/],
  ["POST /v1/recommend", {}, 400, /^learner:/],
  ["POST /v1/recommend", { learner: "a\0b" }, 400, /^learner:/],
  ["POST /v1/recommend", '{"learner":"\\ud800"}', 400, /^learner:/],
  ["POST /v1/recommend", '{"learner":12345678901234567890}', 400, /^learner:/],
  ["POST /v1/recommend", { learner: "a", alowed: [] }, 400, /alowed/],
  ["POST /v1/recommend", { learner: "a", goal: ["flying"] }, 400, /no skill "flying"/],
  ["POST /v1/recommend", { learner: "a", time: 1_700_000_000 }, 400, /not seconds/],
  ["POST /v1/recommend", { learner: "a", time: 9e13 }, 400, /future/],
  ["POST /v1/recommend", { learner: "a", allowed: [] }, 409, /locked/],
  ["POST /v1/recommend", { learner: "a".repeat(2 ** 20) }, 413, /over 1048576 bytes/],
  ["POST /v1/outcomes", { decisionId: "x" }, 400, /Give correct/],
  ["POST /v1/outcomes", { decisionId: "x", correct: "false" }, 400, /^correct:/],
  ["POST /v1/outcomes", { decisionId: "x", score: 80 }, 400, /^score:/],
  ["POST /v1/outcomes", { decisionId: "x", correct: true }, 404, /no such decision/],
  ["GET /v1/decisions/%00", undefined, 404, /no such decision/],
  ["GET /nowhere", undefined, 404, /openapi/],
])("bad request %# to %s is refused with its cause", async (route, body, status, message) => {
  const response = await (await service()).call(route, body);
  expect(response.status).toBe(status);
  expect((await response.json()).error).toMatch(message);
});

test("with no token, other sites are refused and administration is off", async () => {
  const { call } = await service();
  expect(
    (await call("POST /v1/recommend", { learner: "a" }, { origin: "https://example.com" })).status,
  ).toBe(403);
  expect((await call("GET http://example.com/status")).status).toBe(403);
  expect((await call("GET http://[::1]:80/metrics")).status).toBe(200);
  expect((await call("GET /v1/admin/learners/a")).status).toBe(403);
});

test("every documented route exists, and takes only the token that the document names", async () => {
  const { call, json } = await service({ token, adminToken });
  const { paths } = await json("GET /openapi.json");
  expect(Object.keys(paths)).toHaveLength(9);
  for (const [path, methods] of Object.entries(paths)) {
    for (const [method, { security, responses }] of Object.entries(methods)) {
      const route = `${method.toUpperCase()} ${path.replace("{id}", "a")}`;
      const [needed] = Object.keys(security?.[0] ?? {});
      const allowed = await call(route, undefined, {
        authorization: `Bearer ${{ token, adminToken }[needed]}`,
      });
      expect(Object.keys(responses).filter((status) => status !== "401")).toContain(
        String(allowed.status),
      );
      expect(await allowed.text()).not.toContain("no such route");
      if (needed) expect((await call(route)).status).toBe(401);
      if (needed === "adminToken")
        expect((await call(route, undefined, { authorization: `Bearer ${token}` })).status).toBe(
          401,
        );
    }
  }
  const basic = { authorization: `Basic ${btoa(`me:${adminToken}`)}` };
  expect((await call("GET /status", undefined, basic)).status).toBe(200);
  expect((await call("POST /v1/admin/rollback", undefined, basic)).status).toBe(401);
});

test("a learner is exported and erased, and appears in no metric or notice", async () => {
  const notices = [];
  const { recommender, call, json } = await service({
    adminToken,
    onNotice: (text) => notices.push(text),
  });
  const learner = "a/b %41 Marguerite";
  const { decisionId } = await json("POST /v1/recommend", { learner });
  await call("POST /v1/outcomes", { decisionId, score: 0.5 });
  const admin = (method) =>
    json(`${method} /v1/admin/learners/${encodeURIComponent(learner)}`, undefined, {
      authorization: `Bearer ${adminToken}`,
    });
  expect((await admin("GET")).decisions).toMatchObject([{ decisionId, outcome: { score: 0.5 } }]);
  expect(await admin("DELETE")).toEqual({ erased: 1 });
  expect((await call(`GET /v1/decisions/${decisionId}`)).status).toBe(404);

  recommender.store.records.addDecision = () => Promise.reject(new Error("disk full"));
  expect((await call("POST /v1/recommend", { learner })).status).toBe(503);
  const metrics = await (await call("GET /metrics")).text();
  expect(metrics).toContain('lp_decisions_total{policy="cold-start",fallback="false"} 1');
  expect(metrics).toContain('lp_guardrail_active{policy="cold-start",guardrail="drift"} 0');
  expect(notices).toEqual(["A request failed: disk full"]);
  expect(metrics).not.toContain("Marguerite");
});

test("unsafe settings are refused before anything listens", async () => {
  const recommender = await open();
  for (const host of ["0.0.0.0", "::", ""])
    await expect(listen(recommender, { host, port: 0 })).rejects.toThrow(/needs a token/);
  expect(() => createHandler(recommender, { token: "short" })).toThrow(/16 or more/);
  expect(() => createHandler(recommender, { token, adminToken: token })).toThrow(/must differ/);
});

test("a start that cannot listen leaves the store alone, and one that cannot open frees its port", async () => {
  const first = await listen({ store: ":memory:", catalog }, { port: 0 });
  const port = Number(new URL(first.url).port);
  const store = scratch("store.db");
  await expect(listen({ store, catalog }, { port })).rejects.toThrow(/EADDRINUSE/);
  await expect(listen({ store, catalog }, { port: 0, token: "short" })).rejects.toThrow(
    /16 or more/,
  );
  expect(existsSync(store)).toBe(false);
  await first.close();
  await expect(listen({ store }, { port })).rejects.toThrow(/no items/);
  const second = await listen({ store, catalog }, { port });
  onTestFinished(second.close);
  expect((await fetch(`${second.url}/health`)).status).toBe(200);
});

test("a large body is refused before it is sent, and closing lets a request finish", async () => {
  const { url, close } = await listen(await open(), { port: 0 });
  onTestFinished(close);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const post = (headers) =>
    request(`${url}/v1/recommend`, { method: "POST", agent: false, headers });
  const large = post({ "content-length": 1e9 }).on("error", () => {});
  large.flushHeaders();
  expect((await once(large, "response"))[0].statusCode).toBe(413);
  large.destroy();

  const slow = post({ expect: "100-continue" });
  await once(slow, "continue");
  const closed = close();
  const [response] = await once(slow.end('{"learner":"a"}'), "response");
  expect(response.resume().statusCode).toBe(200);
  await closed;
});
